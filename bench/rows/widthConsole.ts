/** The console's editor on a long post and a long history, and the cron console on many jobs. */
import type { Page } from "playwright-core"
import { type Dev, startDev } from "../../test/support/dev.ts"
import { medianOf, millisecondsOf } from "../measure.ts"
import { admin } from "../pawl/site.ts"
import { smallest } from "../pawl/sizes.ts"
import {
  inBrowser,
  newBrowser,
  openDocument,
  pressKey,
  row,
  sharedSite,
  signedIn,
  timed,
  untilDrawn,
  untilShown,
  upTo,
} from "../pawl/width.ts"
import { madeUpPost } from "../posts.ts"
import type { Row } from "../Row.ts"

const untilSaved = (page: Page) => untilShown(page, "Saved", '[aria-label="Saving"]')

type InEditor = (openEditor: () => Promise<Page>) => Promise<() => Promise<number>>

type NewDocument = () => Promise<{ dev: Dev; draft: { id: string; collection: string } }>

const inEditor = (what: string, documents: readonly [NewDocument, NewDocument], operations: Record<string, InEditor>) =>
  Object.entries(inBrowser(operations)).map(([name, operation]) =>
    row(`console, ${what}, ${name}`, documents, (newDocument) => async (stack) => {
      const { dev, draft } = await newDocument()
      const open = await signedIn(stack, dev)
      return operation(async () => {
        const page = await open(`/content/${draft.collection}/${draft.id}`)
        await untilSaved(page)
        await untilShown(page, "", ".rich-text")
        await untilDrawn(page)
        return page
      })
    }),
  )

const atTheEnd = async (page: Page): Promise<Page> => {
  await page.locator(".rich-text").first().focus()
  await page.keyboard.press("ControlOrMeta+End")
  return page
}

const justOpen: InEditor = async (openEditor) => timed(async () => (await openEditor()).close())

const typing =
  (ready = async (page: Page) => page): InEditor =>
  async (openEditor) => {
    const page = await atTheEnd(await ready(await openEditor()))
    return timed(() => pressKey(page), 31)
  }

const post =
  (shape: object): NewDocument =>
  () =>
    openDocument(shape)

const onLongPost: Record<string, InEditor> = {
  open: justOpen,
  "a key": typing(),
  // Leaving the window starts the same save as a pause does, without the pause.
  autosave: async (openEditor) => {
    const page = await atTheEnd(await openEditor())
    const save = () => page.evaluate('dispatchEvent(new Event("blur"))').then(() => untilSaved(page))
    return () => medianOf(5, () => pressKey(page).then(() => millisecondsOf(save)))
  },
}

const longPosts = [
  ...inEditor("100 KB post", [post({}), post({ length: 15 })], onLongPost),
  ...inEditor("1 MB post", [post({}), post({ length: 145 })], onLongPost),
]

let collections = 0

const blocks =
  (count: number): NewDocument =>
  async () => {
    const { dev } = await sharedSite(smallest)
    const id = `stories-${collections++}`
    const fields = [
      { name: "title", type: "text" },
      { name: "body", type: "blocks" },
    ]
    await admin(dev, "/collections", { id, label: "Stories", urlPattern: `/${id}/{slug}`, fields })
    const texts = upTo(count - 1).map((n) => ({ type: "markdown", data: { text: madeUpPost(n).body.slice(0, 500) } }))
    const body = [...texts, { type: "html", data: { html: "<hr>" } }]
    return { dev, draft: await admin(dev, "/documents", { collection: id, fields: { title: "A story", body } }) }
  }

const withAllBlocks = (page: Page): Promise<Page> =>
  untilShown(page, "HTML", ".field-block:last-of-type")
    .then(() => untilDrawn(page))
    .then(() => page)

const manyBlocks = inEditor("100 blocks", [blocks(3), blocks(100)], {
  open: justOpen,
  "to the last block": (openEditor) => justOpen(() => openEditor().then(withAllBlocks)),
  "a key": typing(withAllBlocks),
})

const longHistories = inEditor("500 versions", [post({ versions: 2 }), post({ versions: 500 })], {
  history: async (openEditor) => () =>
    medianOf(3, async () => {
      await using page = await openEditor()
      return await millisecondsOf(async () => {
        await page.locator('[aria-label="History"]').dispatchEvent("click")
        await untilShown(page, "Edit", ".difference")
        await untilDrawn(page)
      })
    }),
})

const onJobs = (count: number) => async (stack: AsyncDisposableStack) => {
  const jobs = upTo(count).map((n) => ({ id: `job-${n}`, path: `/job-${n}`, schedule: `${n % 60} ${n % 24} * * *` }))
  const dev = stack.adopt(await startDev({ jobs: { jobs } }), (started) => started.stop())
  await dev.tick()
  const page = await (await newBrowser(stack)).newPage()
  await page.goto(`${dev.cronUrl}/#/jobs`)
  await page.getByLabel("Your name").fill("Ada")
  await page.getByLabel("Operator token").fill(dev.cronToken)
  await page.getByRole("button", { name: "Sign in" }).click()
  await untilShown(page, "job-0")
  return timed(async () => {
    await page.reload()
    await untilShown(page, "job-0")
    await untilDrawn(page)
  })
}

const manyJobs = Object.entries(inBrowser({ list: onJobs })).map(([name, on]) =>
  row(`console, 10,000 jobs, ${name}`, [10, 10_000], on),
)

export const rows: ReadonlyArray<Row> = [...longPosts, ...manyBlocks, ...longHistories, ...manyJobs]

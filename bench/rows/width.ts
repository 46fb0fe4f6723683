/** The other features, each on a large input with a small one beside it. There is no peer and no target but to be quick. */
import { join } from "node:path"
import { chromium } from "playwright-core"
import { browserPath } from "../../test/support/findBrowser.ts"
import { send } from "../load.ts"
import { medianOf, millisecondsOf } from "../measure.ts"
import { admin, finishRun, pawl, type PawlSite } from "../pawl/site.ts"
import { largest, middling, type Size, smallest } from "../pawl/sizes.ts"
import { madeUpPost, newPost } from "../posts.ts"
import type { Contender, Row } from "../Row.ts"
import { scratchFolder, startShared } from "../sites.ts"

type Work = (turn: number) => Promise<unknown>

const timed = (work: Work, samples = 3) => {
  let turn = 0
  return () => medianOf(samples, () => millisecondsOf(() => work(turn++)))
}

const row = <Input>(name: string, [small, large]: readonly [Input, Input], on: (input: Input) => Contender): Row => ({
  name: `width: ${name}`,
  unit: "ms",
  target: 1,
  ours: on(large),
  beside: { small: on(small) },
})

/** A document of `length` times 7 KB, with `versions` versions. */
const openDocument = async ({ length = 1, versions = 1 }) => {
  const { dev, url } = (await startShared(pawl, smallest)).site
  const body = Array.from({ length }, (_, part) => madeUpPost(part).body).join("\n\n")
  const draft = await admin(dev, "/documents", { collection: "posts", fields: { ...newPost(), body } })
  const path = `/documents/${draft.id}`
  const save = (turn: number) => admin(dev, path, { fields: { body: `${body}\n\nEdit ${turn}.` } }, "PATCH")
  for (let version = 1; version < versions; version++) await save(-version)
  return { dev, url, draft, path, save }
}

type OnDocument = (document: Awaited<ReturnType<typeof openDocument>>, turn: number) => Promise<unknown>

const onDocuments = (what: string, shapes: readonly [object, object], operations: Record<string, OnDocument>) =>
  Object.entries(operations).map(([name, operation]) =>
    row(`${what}, ${name}`, shapes, (shape) => async () => {
      const document = await openDocument(shape)
      return timed((turn) => operation(document, turn))
    }),
  )

const longPosts = onDocuments("1 MB post", [{}, { length: 145 }], {
  open: ({ dev, path }) => admin(dev, path),
  save: ({ save }, turn) => save(turn),
  preview: ({ dev, draft }) => admin(dev, "/preview", { id: draft.id }),
  "save and compare": async ({ dev, path, draft, save }, turn) => {
    await save(turn)
    await admin(dev, `${path}/compare?from=${draft.version}`)
  },
  "publish and visit": async ({ dev, url, path, draft }) => {
    await finishRun(dev, (await admin(dev, `${path}/publish`, {})).runId)
    await send(url + draft.url)
  },
})

const longHistories = onDocuments("500 versions", [{ versions: 2 }, { versions: 500 }], {
  "list, save and revert": async ({ dev, path, draft, save }, turn) => {
    await admin(dev, `${path}/versions`)
    await save(turn)
    await admin(dev, `${path}/revert`, { to: draft.version })
  },
})

type OnSite = (site: PawlSite, size: Size, stack: AsyncDisposableStack) => Work | Promise<Work>

const onSites = (large: Size, operations: Record<string, OnSite>, samples?: number) =>
  Object.entries(operations).map(([name, operation]) =>
    row(`${large.name} posts, ${name}`, [smallest, large], (size) => async (stack) => {
      return timed(await operation((await startShared(pawl, size)).site, size, stack), samples)
    }),
  )

const get =
  (path: string): OnSite =>
  ({ dev }) =>
  () =>
    admin(dev, path)

const command =
  (...words: Array<string>): OnSite =>
  ({ dev }) =>
  async () =>
    (await dev.pawl("site", ...words, "--json")).json()

/** From the address to the screen with `shown` on it, in a new tab of a browser that is signed in. */
const screen =
  (route: string, shown: string): OnSite =>
  async ({ dev, url }, _, stack) => {
    const context = await stack.use(await chromium.launch({ executablePath: browserPath })).newContext()
    const link: { url: string } = await admin(dev, "/local-sign-in", undefined, "POST")
    await context.request.post(`${url}/api/auth/link`, { data: { token: link.url.split("token=")[1] } })
    return async () => {
      await using page = await context.newPage()
      await page.goto(`${url}/admin/#${route}`)
      await page.getByText(shown).first().waitFor()
    }
  }

const manyPosts = onSites(largest, {
  "last page of the home listing":
    ({ url }, { count }) =>
    (turn) =>
      send(`${url}/page/${count / 10 - turn}`),
  sitemap:
    ({ url }) =>
    () =>
      send(`${url}/sitemap.xml`),
  "search for a word in all":
    ({ url }) =>
    () =>
      send(`${url}/api/search?q=butter`),
  "public JSON list":
    ({ url }) =>
    () =>
      send(`${url}/api/documents`),
  drafts: get("/documents?status=draft"),
  timeline: get("/timeline"),
  health: get("/health"),
  "pawl site runs": command("runs"),
  ...(browserPath && { "console list": screen("/content/posts", "Post 9") }),
})

const wholeSites = onSites(
  middling,
  {
    "pawl site prune": command("prune"),
    "pawl site sweep": command("sweep"),
    "pawl site export": (site, size, stack) => {
      const folder = scratchFolder(stack)
      return async (turn) => (await command("export", join(folder, String(turn)))(site, size, stack))(turn)
    },
  },
  1,
)

export const rows: ReadonlyArray<Row> = [...longPosts, ...longHistories, ...manyPosts, ...wholeSites]

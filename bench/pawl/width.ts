/** What the rows of "width" share. Each times a feature on a large input, with a small one beside it. */
import { type BrowserContext, chromium, type Page } from "playwright-core"
import type { Dev } from "../../test/support/dev.ts"
import { browserPath } from "../../test/support/findBrowser.ts"
import { send } from "../load.ts"
import { medianOf, millisecondsOf } from "../measure.ts"
import { madeUpPost, newPost } from "../posts.ts"
import type { Contender, Row } from "../Row.ts"
import { type Filling, startShared } from "../sites.ts"
import { admin, pawlInHostedHeap, type PawlSite, signIn } from "./site.ts"
import { type Size, smallest } from "./sizes.ts"

export type Work = (turn: number) => Promise<unknown>

export const timed = (work: Work, samples = 3) => {
  let turn = 0
  return () => medianOf(samples, () => millisecondsOf(() => work(turn++)))
}

export const row = <Input>(
  name: string,
  [small, large]: readonly [Input, Input],
  on: (input: Input) => Contender,
): Row => ({ name: `width: ${name}`, unit: "ms", target: 1, once: true, ours: on(large), beside: { small: on(small) } })

export const upTo = (count: number): Array<number> => Array.from({ length: count }, (_, index) => index)

/** Two sites, which `fill` gives few and many of something. */
export const sizes = (
  what: string,
  [few, many]: readonly [number, number],
  fill: (dev: Dev, count: number) => Promise<unknown>,
): readonly [Size, Size] => {
  const sizeOf = (count: number): Size => ({
    count,
    name: `${count}-${what}`,
    fill: ({ dev }) => fill(dev, count).then(() => []),
  })
  return [sizeOf(few), sizeOf(many)]
}

export const sharedSite = async (filling: Filling<PawlSite>): Promise<PawlSite> =>
  (await startShared(pawlInHostedHeap, filling)).site

export type OnSite = (site: PawlSite, size: Size, stack: AsyncDisposableStack) => Work | Promise<Work>

export const onSites = (
  what: string,
  both: readonly [Size, Size],
  operations: Record<string, OnSite>,
  samples?: number,
): Array<Row> =>
  Object.entries(operations).map(([name, operation]) =>
    row(`${what}, ${name}`, both, (size) => async (stack) => {
      return timed(await operation(await sharedSite(size), size, stack), samples)
    }),
  )

export const get =
  (path: string): OnSite =>
  ({ dev }) =>
  () =>
    admin(dev, path)

export const visit =
  (pathOf: (turn: number, size: Size) => string): OnSite =>
  ({ url }, size) =>
  (turn) =>
    send(url + pathOf(turn, size))

export const allDocuments = async (dev: Dev, after = ""): Promise<Array<{ id: string; url: string }>> => {
  const { documents, next } = await admin(dev, `/documents?collection=posts&limit=200${after}`)
  return next ? [...documents, ...(await allDocuments(dev, `&after=${next}`))] : documents
}

export const cli = async (dev: Dev, ...words: Array<string>) => (await dev.pawl(...words, "--json")).json()

export const command =
  (...words: Array<string>): OnSite =>
  ({ dev }) =>
  () =>
    cli(dev, "site", ...words)

/** A document of `length` times 7 KB, with `versions` versions. */
export const openDocument = async ({ length = 1, versions = 1 }) => {
  const { dev, url } = await sharedSite(smallest)
  const body = upTo(length)
    .map((part) => madeUpPost(part).body)
    .join("\n\n")
  const draft = await admin(dev, "/documents", { collection: "posts", fields: { ...newPost(), body } })
  const path = `/documents/${draft.id}`
  const save = (turn: number) => admin(dev, path, { fields: { body: `${body}\n\nEdit ${turn}.` } }, "PATCH")
  for (let version = 1; version < versions; version++) await save(-version)
  return { dev, url, draft, path, save }
}

/** Leaves the operations out on a machine with no browser. */
export const inBrowser = <Operation>(operations: Record<string, Operation>): Record<string, Operation> =>
  browserPath === undefined ? {} : operations

export const newBrowser = async (stack: AsyncDisposableStack): Promise<BrowserContext> =>
  stack.use(await chromium.launch({ executablePath: browserPath })).newContext()

/** Gives what opens a screen of the site's console, in a new tab of a browser that is signed in. */
export const signedIn = async (stack: AsyncDisposableStack, dev: Dev) => {
  const browser = await newBrowser(stack)
  await signIn(dev, browser)
  return async (route: string): Promise<Page> => {
    const page = await browser.newPage()
    await page.goto(`${dev.siteUrl}/admin/#${route}`)
    return page
  }
}

/** Asks on every frame, where a locator would wait up to half a second between two looks. */
export const untilShown = (page: Page, text: string, within = "main"): Promise<unknown> =>
  page.evaluate(`new Promise((shown, missing) => {
    const [text, within] = ${JSON.stringify([text, within])}
    setTimeout(() => missing(new Error(text + " was not shown.")), 60_000)
    const look = () => (document.querySelector(within)?.textContent.includes(text) ? shown() : requestAnimationFrame(look))
    look()
  })`)

/** Resolves when the browser has drawn what has happened so far. */
export const untilDrawn = (page: Page): Promise<unknown> =>
  page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")

export const pressKey = (page: Page): Promise<unknown> => page.keyboard.press("x").then(() => untilDrawn(page))

/** From the address to the screen with `shown` on it. */
export const screen =
  (route: string, shown: string, within?: string): OnSite =>
  async ({ dev }, _, stack) => {
    const open = await signedIn(stack, dev)
    return async () => {
      await using page = await open(route)
      await untilShown(page, shown, within)
      await untilDrawn(page)
    }
  }

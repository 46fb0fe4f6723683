/** Terms, redirects, menus and schedules, few and many, and a Ghost export. */
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import type { Dev } from "../../test/support/dev.ts"
import { inParallel, send } from "../load.ts"
import { millisecondsOf } from "../measure.ts"
import { admin, finishRun, pawlInHostedHeap } from "../pawl/site.ts"
import {
  cli,
  command,
  get,
  inBrowser,
  onSites,
  pressKey,
  row,
  screen,
  signedIn,
  sizes,
  upTo,
  visit,
} from "../pawl/width.ts"
import { madeUpPost, newPost } from "../posts.ts"
import type { Row } from "../Row.ts"
import { nothing, startFilled } from "../sites.ts"

const newDraft = (dev: Dev, tags: Array<string> = []) =>
  admin(dev, "/documents", { collection: "posts", fields: newPost(), tags })

const tagged = sizes("tags", [50, 10_000], (dev, count) =>
  inParallel(1, upTo(count / 50), async (post) => {
    const tags = upTo(50).map((n) => `Tag ${post * 50 + n}`)
    await finishRun(dev, (await admin(dev, `/documents/${(await newDraft(dev, tags)).id}/publish`, {})).runId)
  }),
)

const manyTerms = onSites("structure, 10,000 tags", tagged, {
  list: get("/terms/tags"),
  "rename one and visit it":
    ({ dev, url }) =>
    (turn) =>
      admin(dev, "/terms/tags/tag-7", { name: `Name ${turn}` }, "PATCH").then(() => send(`${url}/tags/tag-7`)),
  "the index of tags": visit(() => "/tags"),
  "counts by tag": visit(() => "/api/counts?by=tags"),
  ...inBrowser({ "console tags": screen("/terms", "Tag 0") }),
})

const saveRedirect = (dev: Dev, from: string) => admin(dev, "/redirects", { from, to: "/" }, "PUT")

const importRedirects = (dev: Dev, count: number, turn = 0) => {
  const lines = upTo(count).map((n) => `/old/${n},https://example.org/${turn}/${n}`)
  writeFileSync(join(dev.folder, "redirects.csv"), ["from,to", ...lines].join("\n"))
  return cli(dev, "site", "redirects", "import", "redirects.csv")
}

const manyRedirects = onSites("structure, 20,000 redirects", sizes("redirects", [10, 20_000], importRedirects), {
  list: get("/redirects"),
  "pawl site redirects import":
    ({ dev }, { count }) =>
    (turn) =>
      importRedirects(dev, count, turn + 1),
  "pawl site redirects export": command("redirects", "export", "all.csv"),
  ...inBrowser({ "console redirects": screen("/redirects", "/old/") }),
  "save one and follow it":
    ({ dev, url }) =>
    async (turn) => {
      await saveRedirect(dev, `/older/${turn}`)
      const { status } = await fetch(`${url}/older/${turn}`, { redirect: "manual" })
      if (status !== 301) throw new Error(`A redirect answered ${status}.`)
    },
})

const saveMenu = (dev: Dev, count: number, turn = 0) =>
  admin(dev, "/menus/main", { items: upTo(count).map((n) => ({ label: `Link ${n}`, url: `/${turn}/${n}` })) }, "PUT")

const link = (number: number) => `[aria-label="Label of link ${number}"]`

const longMenus = onSites("structure, a menu of 500 links", sizes("links", [5, 500], saveMenu), {
  "save and visit":
    ({ dev, url }, { count }) =>
    (turn) =>
      saveMenu(dev, count, turn + 1).then(() => send(url)),
  ...inBrowser({
    "console menus": screen("/menus", "", link(1)),
    "console, to the last link": (site, size, stack) => screen("/menus", "", link(size.count))(site, size, stack),
    "console key": async ({ dev }, { count }, stack) => {
      const page = await (await signedIn(stack, dev))("/menus")
      await page.locator(link(count)).focus()
      return () => pressKey(page)
    },
  }),
})

const dayMs = 86_400_000

const schedule = (dev: Dev, id: string, days: number) =>
  admin(dev, `/documents/${id}/schedule`, { at: new Date(Date.now() + days * dayMs).toISOString() })

/** The keeper starts their runs at its own pace, which would otherwise go on while the rows are timed. */
const planned = sizes("schedules", [10, 1_000], async (dev, count) => {
  await inParallel(8, upTo(count), async (n) => schedule(dev, (await newDraft(dev)).id, 300 + n / 24))
  while ((await admin(dev, "/runs?status=queued")).runs.length > 0) await setTimeout(200)
})

const manySchedules = onSites("structure, 1,000 scheduled posts", planned, {
  list: get("/documents?status=scheduled"),
  health: get("/health"),
  "create and schedule":
    ({ dev }) =>
    async () =>
      schedule(dev, (await newDraft(dev)).id, 1),
})

const ghostExport = (count: number) => ({
  db: [
    {
      data: {
        posts: upTo(count).map((id) => {
          const { title, body } = madeUpPost(id)
          const html = `<p>${body.replaceAll("\n\n", "</p><p>")}</p>`
          return { id, title, html, slug: `post-${id}`, status: "published", published_at: "2020-01-01T00:00:00Z" }
        }),
        tags: upTo(100).map((id) => ({ id, name: `Tag ${id}`, slug: `tag-${id}` })),
        posts_tags: upTo(count).map((id) => ({ post_id: id, tag_id: id % 100 })),
      },
    },
  ],
})

const ghostImport = row("Ghost import of 5,000 posts", [100, 5_000], (count) => async () => async () => {
  await using stack = new AsyncDisposableStack()
  const { dev } = (await startFilled(stack, pawlInHostedHeap, nothing)).site
  writeFileSync(join(dev.folder, "ghost.json"), JSON.stringify(ghostExport(count)))
  return await millisecondsOf(async () => {
    const { published } = await cli(dev, "site", "import", "ghost.json", "--no-media")
    if (published !== count) throw new Error(`${published} of ${count} posts were published.`)
  })
})

export const rows: ReadonlyArray<Row> = [...manyTerms, ...manyRedirects, ...longMenus, ...manySchedules, ghostImport]

/** The other features, each on a large input with a small one beside it. There is no peer and no target but to be quick. */
import { join } from "node:path"
import { send } from "../load.ts"
import { admin, finishRun } from "../pawl/site.ts"
import { largest, middling, smallest } from "../pawl/sizes.ts"
import { command, get, inBrowser, onSites, openDocument, row, screen, timed, visit } from "../pawl/width.ts"
import type { Row } from "../Row.ts"
import { scratchFolder } from "../sites.ts"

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

const manyPosts = onSites(`${largest.name} posts`, [smallest, largest], {
  "last page of the home listing": visit((turn, { count }) => `/page/${count / 10 - turn}`),
  sitemap: visit(() => "/sitemap.xml"),
  archive: visit(() => "/archive"),
  "search for a word in all": visit(() => "/api/search?q=butter"),
  "public JSON list": visit(() => "/api/documents"),
  "200 whole documents": visit(() => "/api/documents?fields=*&limit=200"),
  "counts by month": visit(() => "/api/counts?by=month"),
  "a query of drafts":
    ({ dev }) =>
    () =>
      admin(dev, "/query", { collection: "posts" }),
  calendar: get("/calendar"),
  "unpublished changes": get("/documents?changed=true"),
  "outdated translations": get("/documents?outdated=true"),
  drafts: get("/documents?status=draft"),
  timeline: get("/timeline"),
  health: get("/health"),
  "pawl site runs": command("runs"),
  ...inBrowser({ "console list": screen("/content/posts", "Post 9") }),
})

const wholeSites = onSites(
  `${middling.name} posts`,
  [smallest, middling],
  {
    "pawl site prune": command("prune"),
    "pawl site sweep": command("sweep"),
    "pawl site broken-links": command("broken-links"),
    "pawl site export": (site, size, stack) => {
      const folder = scratchFolder(stack)
      return async (turn) => (await command("export", join(folder, String(turn)))(site, size, stack))(turn)
    },
  },
  1,
)

export const rows: ReadonlyArray<Row> = [...longPosts, ...longHistories, ...manyPosts, ...wholeSites]

/** A site in few and in many languages, whose translations have fallen behind. */
import { importSmallPosts } from "../../test/support/bulkRuns.ts"
import { inParallel, send } from "../load.ts"
import { admin, finishRun } from "../pawl/site.ts"
import { allDocuments, command, get, inBrowser, type OnSite, onSites, screen, sizes, visit } from "../pawl/width.ts"
import type { Row } from "../Row.ts"

const tags = "fr de es it nl pt ru ja ko zh ar sv da fi nb pl cs hu ro tr uk el he hi id".split(" ")
const originals = 20

const translated = sizes("languages", [1, tags.length], async (dev, count) => {
  const languages = tags.slice(0, count)
  await admin(dev, "/settings", { languages }, "PATCH")
  await importSmallPosts(dev, originals)
  const release = await admin(dev, "/releases", { name: "Translations" })
  for (const { id } of await allDocuments(dev)) {
    const made = await inParallel(8, languages, (locale) => admin(dev, `/documents/${id}/translations`, { locale }))
    const documents = made.map((translation) => ({ id: translation.id, action: "publish" }))
    await admin(dev, `/releases/${release.id}/documents`, { documents }, "PUT")
    await admin(dev, `/documents/${id}`, { fields: { summary: "Newer than its translations" } }, "PATCH")
  }
  await finishRun(dev, (await admin(dev, `/releases/${release.id}/publish`, {})).runId)
})

const withOriginal =
  (operation: (id: string) => OnSite): OnSite =>
  async (site, size, stack) =>
    operation(JSON.parse(await send(`${site.url}/api/documents?path=/posts/post-0`)).documents[0].id)(site, size, stack)

export const rows: ReadonlyArray<Row> = onSites(`${tags.length} languages`, translated, {
  "a post's first visit": visit((turn) => `/fr/posts/post-${turn}`),
  "a listing": visit(() => "/fr"),
  sitemap: visit(() => "/sitemap.xml"),
  "search in one": visit(() => "/api/search?q=butter&locale=fr"),
  "search in all": visit(() => "/api/search?q=butter"),
  "a query with translations": visit(() => "/api/documents?limit=200"),
  "outdated translations": get("/documents?outdated=true"),
  "pawl site translations": command("translations"),
  "a document's translations": withOriginal((id) => get(`/documents/${id}/translations`)),
  ...inBrowser({ "console editor": withOriginal((id) => screen(`/content/posts/${id}`, "", ".rich-text")) }),
  "publish an original": withOriginal((id) => ({ dev }) => async (turn) => {
    await admin(dev, `/documents/${id}`, { fields: { title: `Title ${turn}` } }, "PATCH")
    await finishRun(dev, (await admin(dev, `/documents/${id}/publish`, {})).runId)
  }),
})

/** Rendering and storing pages: what visitors, the publishing Workflows and the keeper have in common. */
import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import { addressOfPath } from "../../../lib/site/public/Address.ts"
import * as Aggregates from "../../../lib/site/public/Aggregates.ts"
import { readSettings } from "../../../services/site/Entities.ts"
import { robotsPath } from "../../../services/site/model/RootFile.ts"
import { describeList, type FeedData, type PageData, type Globals } from "../../../services/site/public/PageData.ts"
import { type Page, type PageSource, Published, type ReadError } from "../../../services/site/public/Published.ts"
import { Renderer } from "../../../services/site/public/Renderer.ts"
import { type Found, StoredPages } from "../../../services/site/public/StoredPages.ts"
import { Themes } from "../../../services/site/public/Themes.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"
import { orInDefaultTheme, renderContextOf, renderInPasses, renderWithFallback, type Source } from "./rendering.ts"
import { globalsIn, isLabelled } from "../../../lib/site/public/Languages.ts"

/**
 * The page's cache key: all that its bytes depend on. `origin` is the fallback; the origin setting is covered by the
 * stamp. The subject is included because a page and its successor at one path may have the same stamp, and the keys
 * that its queries read because the stored page's may not be those of the copy in a browser.
 */
export const versionOf = Effect.fnUntraced(function* ({ epoch, subject, stamp, reads }: Page, origin: string) {
  const made = `${(yield* Renderer).fingerprint} ${(yield* Themes).fingerprint}`
  const hash = Fnv1a.hash32([epoch, origin, made, JSON.stringify(subject), ...(reads?.keys ?? [])].join(" "))
  return `${Math.max(stamp, reads?.stamp ?? 0)}-${hash.toString(36)}`
})

/** The HTML of a feed's documents, by id: of the newest, as many as one reply to a query may hold. */
const fullTexts = Effect.fnUntraced(function* ({ entries }: FeedData, globals: Globals, origin: string) {
  const texts = new Map<string, string>()
  if (globals.settings.feedText !== "full" || entries.length === 0) return texts
  const query = { where: { _id: { in: entries.map(({ id }) => id) } }, fields: "*", limit: entries.length }
  const { answers, ...now } = yield* (yield* Published).ask([{ _tag: "Documents", query }])
  for (const entry of answers[0]!.entries) {
    const prose = yield* renderWithFallback(now.globals, origin, (renderer, context) =>
      renderer.prose(context, entry, answers[0]!.linked),
    )
    texts.set(entry.id, Object.values(prose).join(""))
  }
  return texts
})

const feedOf = Effect.fnUntraced(function* (data: FeedData, globals: Globals, origin: string) {
  const { name, description } = describeList(data.list, globals, data.linked)
  const title = isLabelled(data.list)
    ? yield* renderWithFallback(globals, origin, (renderer, context) => renderer.translate(context, name))
    : name
  return Aggregates.feedXml(data, { title, description }, yield* fullTexts(data, globals, origin), globals, origin)
})

/** Undefined for what a theme renders. */
export const aggregateOf = Effect.fnUntraced(function* (globals: Globals, data: PageData, fallbackOrigin: string) {
  const origin = globals.settings.origin || fallbackOrigin
  switch (data._tag) {
    case "Feed":
      return yield* feedOf(data, globalsIn(data.list.locale, globals), origin)
    case "Sitemap": {
      // A home page that is a document is in its own file, which may be this one.
      const listings = data.first ? Aggregates.listingEntries(globals) : []
      const others = listings.filter(({ path }) => !data.taken.includes(path))
      return Aggregates.sitemapXml([...others, ...data.entries], globals, origin)
    }
    case "SitemapIndex":
      return Aggregates.sitemapIndexXml(data.files, origin)
    case "RootFile":
      return data.path === robotsPath ? Aggregates.robotsTxt(data.text, origin) : data.text
    default:
      return undefined
  }
})

type ThemedSource = PageSource & Source

const render = Effect.fnUntraced(function* (source: PageSource, origin: string) {
  const aggregate = yield* aggregateOf(source.globals, source.data, origin)
  if (aggregate !== undefined) return { page: source.page, text: aggregate }
  const published = yield* Published
  const rendered = yield* orInDefaultTheme((themeId) =>
    renderInPasses(
      source as ThemedSource,
      (globals) => renderContextOf(globals, origin, themeId),
      (earlier, questions) =>
        published.readWith(earlier, questions) as Effect.Effect<ThemedSource | undefined, ReadError>,
    ),
  )
  return rendered && { page: { ...rendered.source.page, reads: rendered.reads }, text: rendered.html }
})

/** The page as it is now, which may be newer than when it was located. Undefined if it has left its address. */
export const renderPage = Effect.fn("renderPage")(function* (found: Found, origin: string) {
  const source = (yield* found.source) ?? (yield* (yield* Published).read(found.page))
  const rendered = source && (yield* render(source, origin))
  if (rendered === undefined) return undefined
  const page: Page = rendered.page
  return { page, version: yield* versionOf(page, origin), body: new TextEncoder().encode(rendered.text) }
})

/** What a visitor's request would give as the fallback origin. Empty if only a request can tell. */
export const configuredOrigin = Effect.gen(function* () {
  return (yield* SiteConfig).origin || (yield* readSettings).origin
})

/** Brings the stored page at a path up to date. It is idempotent, so it can be called at any time. */
export const refreshPage = Effect.fn("refreshPage")(function* (path: string) {
  const stored = yield* StoredPages
  const found = yield* stored.find(addressOfPath(path))
  if (found._tag === "Moved" || found.page.subject._tag === "NotFound") return yield* stored.remove(path)
  const origin = yield* configuredOrigin
  if (origin === "") return yield* Effect.logWarning(`${path} is left for its first visitor: the site has no origin.`)
  if (found.storedVersion === (yield* versionOf(found.page, origin))) return
  const rendered = yield* renderPage(found, origin)
  if (rendered) yield* stored.put(path, rendered.version, rendered.body, rendered.page.reads?.keys)
})

// Each holds a page in memory, and a Worker may wait on six connections.
export const pagesAtOnce = 4

export const refreshPages = (paths: ReadonlyArray<string>) =>
  Effect.forEach(paths, refreshPage, { concurrency: pagesAtOnce, discard: true })

/** Rendering and storing pages: what visitors, the publishing Workflows and the keeper have in common. */
import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import { withinSite } from "../../../lib/site/Paths.ts"
import { addressOfPath } from "../../../lib/site/public/Address.ts"
import * as Aggregates from "../../../lib/site/public/Aggregates.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import { readSettings } from "../../../services/site/Entities.ts"
import { withoutLinks } from "../../../services/site/model/Navigation.ts"
import type { PageData, Globals, Themed } from "../../../services/site/public/PageData.ts"
import { type Page, Published } from "../../../services/site/public/Published.ts"
import { Renderer, type RenderFailed, type RenderContext } from "../../../services/site/public/Renderer.ts"
import { StoredPages } from "../../../services/site/public/StoredPages.ts"
import { defaultThemeId, Themes } from "../../../services/site/public/Themes.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"

/**
 * The page's cache key: all that its bytes depend on. `origin` is the fallback; the origin setting is covered by the
 * stamp. The subject is included because a page and its successor at one path may have the same stamp.
 */
export const versionOf = Effect.fnUntraced(function* ({ epoch, subject, stamp }: Page, origin: string) {
  const made = `${(yield* Renderer).fingerprint} ${(yield* Themes).fingerprint}`
  return `${stamp}-${Fnv1a.hash32(`${epoch} ${origin} ${made} ${JSON.stringify(subject)}`).toString(36)}`
})

export const renderContextOf = Effect.fnUntraced(function* (globals: Globals, fallbackOrigin: string) {
  const origin = globals.settings.origin || fallbackOrigin
  const isWithdrawn = (url: string): boolean =>
    globals.withdrawnLinks.has(url) && withinSite(url, [origin, fallbackOrigin]).startsWith("/")
  const menus = new Map(Array.from(globals.menus, ([id, menu]) => [id, withoutLinks(menu, isWithdrawn)]))
  return {
    globals: { ...globals, menus },
    theme: yield* (yield* Themes).load(globals.settings.theme, globals.packages),
    origin,
  }
})

/** What the site's theme cannot render is rendered in the default theme, which a visitor prefers to an error. */
export const renderWithFallback = Effect.fnUntraced(function* <A>(
  globals: Globals,
  origin: string,
  render: (renderer: Renderer["Service"], context: RenderContext) => Effect.Effect<A, RenderFailed>,
) {
  const renderer = yield* Renderer
  const themes = yield* Themes
  const context = yield* renderContextOf(globals, origin)
  return yield* Effect.catchIf(
    render(renderer, context),
    ({ theme }) => theme !== defaultThemeId,
    ({ message }) =>
      Effect.logError(message).pipe(
        Effect.andThen(themes.load(defaultThemeId, globals.packages)),
        Effect.flatMap((theme) => render(renderer, { ...context, theme })),
      ),
  )
})

export const renderThemed = (
  globals: Globals,
  data: Themed,
  origin: string,
): Effect.Effect<string, RenderFailed | StorageError, Renderer | Themes> =>
  renderWithFallback(globals, origin, (renderer, context) => renderer.page(context, data))

const render = Effect.fnUntraced(function* (globals: Globals, data: PageData, fallbackOrigin: string) {
  const origin = globals.settings.origin || fallbackOrigin
  switch (data._tag) {
    case "Feed":
      return Aggregates.feedXml(data, globals, origin)
    case "Sitemap":
      return Aggregates.sitemapXml([...(data.first ? Aggregates.listingEntries(globals) : []), ...data.entries], origin)
    case "SitemapIndex":
      return Aggregates.sitemapIndexXml(data.files, origin)
    case "Robots":
      return Aggregates.robotsTxt(origin)
    default:
      return yield* renderThemed(globals, data, origin)
  }
})

/** The page as it is now, which may be newer than when it was located. Undefined if it has left its address. */
export const renderPage = Effect.fn("renderPage")(function* (located: Page, origin: string) {
  const source = yield* (yield* Published).read(located)
  if (source === undefined) return undefined
  const body = new TextEncoder().encode(yield* render(source.globals, source.data, origin))
  return { page: source.page, version: yield* versionOf(source.page, origin), body }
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
  const rendered = yield* renderPage(found.page, origin)
  if (rendered) yield* stored.put(path, rendered.version, rendered.body)
})

// Each holds a page in memory, and a Worker may wait on six connections.
const pagesAtOnce = 4

export const refreshPages = (paths: ReadonlyArray<string>) =>
  Effect.forEach(paths, refreshPage, { concurrency: pagesAtOnce, discard: true })

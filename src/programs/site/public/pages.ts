/** Drawing and storing pages: what visitors, the publishing Workflows and the keeper have in common. */
import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import { readSettings } from "../../../services/site/Entities.ts"
import { withoutLinks } from "../../../services/site/model/Navigation.ts"
import { withinSite } from "../../../lib/site/Paths.ts"
import { addressOfPath } from "../../../lib/site/public/Address.ts"
import * as Aggregates from "../../../lib/site/public/Aggregates.ts"
import type { Material, Shell, Themed } from "../../../services/site/public/PageData.ts"
import { type Page, Published } from "../../../services/site/public/Published.ts"
import { Renderer, type RenderFailed, type Stage } from "../../../services/site/public/Renderer.ts"
import { StoredPages } from "../../../services/site/public/StoredPages.ts"
import { defaultThemeId, Themes } from "../../../services/site/public/Themes.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"

/**
 * Names all that the page's bytes depend on. `origin` is the one to use while the setting is empty; the setting itself
 * is under the stamp. The subject is in it because two pages that take turns at one path may have the same stamp.
 */
export const versionOf = Effect.fnUntraced(function* ({ epoch, subject, stamp }: Page, origin: string) {
  const made = `${(yield* Renderer).fingerprint} ${(yield* Themes).fingerprint}`
  return `${stamp}-${Fnv1a.hash32(`${epoch} ${origin} ${made} ${JSON.stringify(subject)}`).toString(36)}`
})

export const stageOf = Effect.fnUntraced(function* (shell: Shell, fallbackOrigin: string) {
  const origin = shell.settings.origin || fallbackOrigin
  const isWithdrawn = (url: string): boolean =>
    shell.withdrawnLinks.has(url) && withinSite(url, [origin, fallbackOrigin]).startsWith("/")
  const menus = new Map(Array.from(shell.menus, ([id, menu]) => [id, withoutLinks(menu, isWithdrawn)]))
  return {
    shell: { ...shell, menus },
    theme: yield* (yield* Themes).load(shell.settings.theme, shell.packages),
    origin,
  }
})

/** What the site's theme cannot draw is drawn in the default theme, which a visitor prefers to an error. */
export const onStage = Effect.fnUntraced(function* <A>(
  shell: Shell,
  origin: string,
  draw: (renderer: Renderer["Service"], stage: Stage) => Effect.Effect<A, RenderFailed>,
) {
  const renderer = yield* Renderer
  const themes = yield* Themes
  const stage = yield* stageOf(shell, origin)
  return yield* Effect.catchIf(
    draw(renderer, stage),
    ({ theme }) => theme !== defaultThemeId,
    ({ message }) =>
      Effect.logError(message).pipe(
        Effect.andThen(themes.load(defaultThemeId, shell.packages)),
        Effect.flatMap((theme) => draw(renderer, { ...stage, theme })),
      ),
  )
})

export const drawThemed = (
  shell: Shell,
  material: Themed,
  origin: string,
): Effect.Effect<string, RenderFailed | StorageError, Renderer | Themes> =>
  onStage(shell, origin, (renderer, stage) => renderer.page(stage, material))

const draw = Effect.fnUntraced(function* (shell: Shell, material: Material, fallbackOrigin: string) {
  const origin = shell.settings.origin || fallbackOrigin
  switch (material._tag) {
    case "Feed":
      return Aggregates.feedXml(material, shell, origin)
    case "Sitemap":
      return Aggregates.sitemapXml(
        [...(material.first ? Aggregates.listingEntries(shell) : []), ...material.entries],
        origin,
      )
    case "SitemapIndex":
      return Aggregates.sitemapIndexXml(material.files, origin)
    case "Robots":
      return Aggregates.robotsTxt(origin)
    default:
      return yield* drawThemed(shell, material, origin)
  }
})

/** The page as it is now, which may be newer than when it was located. Undefined if it has left its address. */
export const renderPage = Effect.fn("renderPage")(function* (located: Page, origin: string) {
  const source = yield* (yield* Published).read(located)
  if (source === undefined) return undefined
  const body = new TextEncoder().encode(yield* draw(source.shell, source.material, origin))
  return { page: source.page, version: yield* versionOf(source.page, origin), body }
})

/** What a visitor's request would give as the fallback origin. Empty if only a request can tell. */
export const configuredOrigin = Effect.gen(function* () {
  return (yield* SiteConfig).origin || (yield* readSettings).origin
})

/**
 * Makes what is stored for a path agree with what is at it now, so it is right to call at any time and any number of
 * times.
 */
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

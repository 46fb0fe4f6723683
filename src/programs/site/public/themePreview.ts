/** The published site in a theme that is not its own. Nothing here is stored or cached. */
import * as Effect from "effect/Effect"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { parseAddress, themePreviewPrefix } from "../../../lib/site/public/Address.ts"
import { Grants, isTrusted } from "../../../services/site/packages/Grants.ts"
import type { Globals, Themed } from "../../../services/site/public/PageData.ts"
import { PreviewLinks, themeOfSubject } from "../../../services/site/public/PreviewLinks.ts"
import { Published } from "../../../services/site/public/Published.ts"
import { Renderer } from "../../../services/site/public/Renderer.ts"
import { defaultThemeId } from "../../../services/site/public/Themes.ts"
import { searchResults } from "../search/searchPage.ts"
import { fallbackOrigin } from "./origins.ts"
import { renderContextOf } from "./pages.ts"
import { htmlType, previewHeaders } from "./replies.ts"
import { nowhere } from "./servePage.ts"

/** Undefined for what no theme renders, such as a feed or a redirect. */
const themedAt = Effect.fnUntraced(function* (link: string) {
  const published = yield* Published
  const address = parseAddress(link) ?? nowhere
  if (address.path === "/search") return yield* searchResults(link)
  const page = yield* published.locate(address)
  const source = page._tag === "Page" ? yield* published.read(page) : undefined
  if (source === undefined) return undefined
  const { globals, data } = source
  return data._tag === "Document" || data._tag === "Listing" || data._tag === "NotFound" ? { globals, data } : undefined
})

/** Links and forms that lead to the site's own pages stay in the preview. */
const rebased = (html: string, base: string): string =>
  html.replace(/(<(?:a|form)\s(?:[^>]*?\s)?(?:href|action)=["'])\/(?!\/|media\/|_pawl\/)/g, `$1${base}/`)

const render = Effect.fnUntraced(function* (theme: string, globals: Globals, data: Themed) {
  const context = yield* renderContextOf(
    { ...globals, settings: { ...globals.settings, theme } },
    yield* fallbackOrigin,
  )
  return yield* (yield* Renderer).page(context, data)
})

/** `link` is the prefix, a token, and then any address of the site. Undefined unless the token is good. */
export const themePreview = Effect.fn("themePreview")(
  function* (link: string) {
    const [, token = "", rest = ""] = /^(\w*)\/*(.*)/.exec(link.slice(themePreviewPrefix.length)) ?? []
    const theme = themeOfSubject(yield* (yield* PreviewLinks).find(token))
    if (theme === undefined) return undefined
    const usable = (yield* (yield* Grants).installed).some((other) => other.id === theme && isTrusted(other))
    if (!usable && theme !== defaultThemeId) return undefined
    const found = yield* themedAt(`/${rest}`)
    if (found === undefined) return HttpServerResponse.redirect(`/${rest.replace(/^[/\\]+/, "")}`)
    const html = rebased(yield* render(theme, found.globals, found.data), themePreviewPrefix + token)
    const status = found.data._tag === "NotFound" ? 404 : 200
    return HttpServerResponse.text(html, { status, contentType: htmlType, headers: previewHeaders })
  },
  // A preview shows the failure, for the theme's author. A visitor would get the default theme instead.
  Effect.catchTag("RenderFailed", ({ message }) =>
    Effect.succeed(HttpServerResponse.text(message, { status: 500, headers: previewHeaders })),
  ),
)

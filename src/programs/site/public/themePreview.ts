/** The published site in a theme that is not its own. Nothing here is stored or cached. */
import * as Effect from "effect/Effect"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { withThemeSettings } from "../../../lib/site/packages/ThemeSettings.ts"
import { themePreviewPrefix } from "../../../lib/site/public/Address.ts"
import { Grants, isTrusted } from "../../../services/site/packages/Grants.ts"
import { PreviewLinks, themeOfSubject } from "../../../services/site/public/PreviewLinks.ts"
import { defaultThemeId } from "../../../services/site/public/Themes.ts"
import { browse } from "./browse.ts"
import { previewHeaders } from "./replies.ts"

/** `link` is the prefix, a token, and then any address of the site. Undefined unless the token is good. */
export const themePreview = Effect.fn("themePreview")(
  function* (link: string) {
    const [, token = "", rest = ""] = /^(\w*)\/*(.*)/.exec(link.slice(themePreviewPrefix.length)) ?? []
    const tried = themeOfSubject(yield* (yield* PreviewLinks).find(token))
    if (tried === undefined) return undefined
    const { theme, values } = tried
    const usable = (yield* (yield* Grants).installed).some((other) => other.id === theme && isTrusted(other))
    if (!usable && theme !== defaultThemeId) return undefined
    return yield* browse({
      base: themePreviewPrefix + token,
      link: `/${rest}`,
      trying: ({ settings, ...globals }) => ({
        ...globals,
        settings: { ...settings, theme, themeSettings: withThemeSettings(settings.themeSettings, theme, values) },
      }),
    })
  },
  // A preview shows the failure, for the theme's author. A visitor would get the default theme instead.
  Effect.catchTag("RenderFailed", ({ message }) =>
    Effect.succeed(HttpServerResponse.text(message, { status: 500, headers: previewHeaders })),
  ),
)

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { hourMs } from "../../../lib/platform/Durations.ts"
import { themePreviewPrefix } from "../../../lib/site/public/Address.ts"
import { Conflict } from "../../../services/platform/Refusals.ts"
import { changed } from "../../../services/site/model/Entity.ts"
import { Grants } from "../../../services/site/packages/Grants.ts"
import { PackageFiles } from "../../../services/site/packages/PackageFiles.ts"
import { PreviewLinks, themeSubject } from "../../../services/site/public/PreviewLinks.ts"
import { defaultThemeId, laidOver, Themes } from "../../../services/site/public/Themes.ts"
import { commitAsActor, retryOnConflict } from "../commit.ts"
import { tryTheme } from "../workflows/installPackage/trial.ts"
import { requireTrusted, installedPackage, themeSetting } from "./manage.ts"

/** Undefined for the default theme. A theme's scripts run on the console's origin, so its key must still be trusted. */
const usableTheme = Effect.fnUntraced(function* (id: string) {
  if (id === defaultThemeId) return undefined
  const theme = yield* installedPackage(id)
  if (theme.state.manifest.kind !== "theme") return yield* new Conflict({ message: `${id} is a plugin, not a theme.` })
  return yield* Effect.as(requireTrusted(theme), theme)
})

/** One commit, which changes the stamp of every page: each is rendered wholly in the old theme or wholly in the new. */
export const activateTheme = Effect.fn("activateTheme")(
  function* (id: string) {
    const [theme, { setting, activeId }] = [yield* usableTheme(id), yield* themeSetting]
    if (activeId === id) return
    if (theme) {
      const files = yield* (yield* PackageFiles).open(theme.state)
      yield* tryTheme(laidOver(yield* (yield* Themes).load(defaultThemeId), { id, fingerprint: "" }, files))
    }
    yield* commitAsActor(
      { action: "activate", changes: [changed(setting, { value: id })], assumes: theme ? [theme] : [] },
      (yield* Grants).requireTrusted(theme?.state.key ?? null),
    )
  },
  Effect.catchTag(["RenderFailed", "PackageRefused"], ({ message }) => new Conflict({ message })),
  retryOnConflict,
)

const previewMs = hourMs

export const createThemePreview = Effect.fn("createThemePreview")(function* (id: string) {
  const theme = yield* usableTheme(id)
  const expiresAt = (yield* Clock.currentTimeMillis) + previewMs
  const token = yield* (yield* PreviewLinks).create(themeSubject(theme?.id ?? id), expiresAt)
  return { url: `${themePreviewPrefix}${token}/`, expiresAt }
})

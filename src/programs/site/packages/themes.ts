import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import { hourMs } from "../../../lib/platform/Durations.ts"
import { declaredSettings, problemWith, withThemeSettings } from "../../../lib/site/packages/ThemeSettings.ts"
import { themePreviewPrefix } from "../../../lib/site/public/Address.ts"
import { Conflict, invalid } from "../../../services/platform/Refusals.ts"
import { Entities } from "../../../services/site/Entities.ts"
import { changed, created, type Entity, type EntityRef } from "../../../services/site/model/Entity.ts"
import { type Settings, settingsOf, type ThemeValues } from "../../../services/site/model/Settings.ts"
import { Grants } from "../../../services/site/packages/Grants.ts"
import { PackageFiles } from "../../../services/site/packages/PackageFiles.ts"
import { PreviewLinks, themeSubject } from "../../../services/site/public/PreviewLinks.ts"
import { defaultThemeId, laidOver, Themes } from "../../../services/site/public/Themes.ts"
import { commitAsActor, retryOnConflict } from "../commit.ts"
import { presentTargets } from "../documents/links.ts"
import { tryTheme } from "../workflows/installPackage/trial.ts"
import { requireTrusted, installedPackage, themeSetting } from "./manage.ts"

/** Undefined for the default theme. A theme's scripts run on the console's origin, so its key must still be trusted. */
const usableTheme = Effect.fnUntraced(function* (id: string) {
  if (id === defaultThemeId) return undefined
  const theme = yield* installedPackage(id)
  if (theme.state.manifest.kind !== "theme") return yield* new Conflict({ message: `${id} is a plugin, not a theme.` })
  return yield* Effect.as(requireTrusted(theme), theme)
})

const tryInstalled = Effect.fnUntraced(function* ({ id, state }: Entity<"package">, settings?: Partial<Settings>) {
  const files = yield* (yield* PackageFiles).open(state)
  yield* tryTheme(laidOver(yield* (yield* Themes).load(defaultThemeId), { id, fingerprint: "" }, files), [], settings)
})

/** One commit, which changes the stamp of every page: each is rendered wholly in the old theme or wholly in the new. */
export const activateTheme = Effect.fn("activateTheme")(
  function* (id: string) {
    const [theme, { setting, activeId }] = [yield* usableTheme(id), yield* themeSetting]
    if (activeId === id) return
    if (theme) yield* tryInstalled(theme)
    yield* commitAsActor(
      { action: "activate", changes: [changed(setting, { value: id })], assumes: theme ? [theme] : [] },
      (yield* Grants).requireTrusted(theme?.state.key ?? null),
    )
  },
  Effect.catchTag(["RenderFailed", "PackageRefused"], ({ message }) => new Conflict({ message })),
  retryOnConflict,
)

/** Gives the versions that the check rests on. */
const checkValues = Effect.fnUntraced(function* (theme: Entity<"package"> | undefined, values: ThemeValues) {
  const declared = declaredSettings(theme?.state)
  const assumes: Array<EntityRef> = theme ? [theme] : []
  for (const [name, value] of Object.entries(values)) {
    const setting = declared.find((other) => other.name === name)
    const refuse = (problem: string) =>
      invalid(["settings", name], problem, `The setting "${name.slice(0, 100)}": ${problem}`)
    if (setting === undefined)
      return yield* refuse(`The theme has only ${declared.map((other) => other.name).join(", ") || "no settings"}`)
    if (value === null) continue
    const problem = problemWith(setting, value)
    if (problem) return yield* refuse(problem)
    if (setting.type !== "media") continue
    const file = (yield* presentTargets("media", [String(value)])).get(String(value))
    if (file === undefined) return yield* refuse("What was chosen is gone or in the trash. Choose another")
    assumes.push(file)
  }
  return assumes
})

/** Visitors would get the default theme in place of a page that fails. A theme that fails already loses nothing. */
const requireRendering = (theme: Entity<"package">, themeSettings: Settings["themeSettings"]) =>
  tryInstalled(theme, { themeSettings }).pipe(
    Effect.catchTag(["RenderFailed", "PackageRefused"], ({ message }) =>
      Effect.flatMap(Effect.isSuccess(tryInstalled(theme)), (rendersNow) =>
        rendersNow ? new Conflict({ message: `These settings were not saved. ${message}` }) : Effect.void,
      ),
    ),
  )

/** Those that are left out keep their values. */
export const saveThemeSettings = Effect.fn("saveThemeSettings")(function* (id: string, values: ThemeValues) {
  const theme = yield* usableTheme(id)
  const assumes = yield* checkValues(theme, values)
  const stored = yield* (yield* Entities).get("setting", "themeSettings")
  const before = settingsOf(stored ? [stored] : []).themeSettings
  const value = withThemeSettings(before, id, values)
  if (!Equal.equals(value[id], before[id] ?? {})) {
    if (theme) yield* requireRendering(theme, value)
    const change = stored ? changed(stored, { value }) : created("setting", "themeSettings", { value })
    yield* commitAsActor({ action: "save", changes: [change], assumes })
  }
  return { settings: value[id] ?? {} }
}, retryOnConflict)

const previewMs = hourMs

export const createThemePreview = Effect.fn("createThemePreview")(function* (id: string, values: ThemeValues = {}) {
  const theme = yield* usableTheme(id)
  yield* checkValues(theme, values)
  const expiresAt = (yield* Clock.currentTimeMillis) + previewMs
  const token = yield* (yield* PreviewLinks).create(themeSubject(theme?.id ?? id, values), expiresAt)
  return { url: `${themePreviewPrefix}${token}/`, expiresAt }
})

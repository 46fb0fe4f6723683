/** What an admin does with packages once they are installed. */
import * as Effect from "effect/Effect"
import { isSecureAddress } from "../../../lib/site/HostNames.ts"
import { Batch } from "../../../services/platform/Batch.ts"
import { Conflict, invalid, NotFound } from "../../../services/platform/Refusals.ts"
import type { PluginEdits } from "../../../services/site/api/PackagesApi.ts"
import { Entities } from "../../../services/site/Entities.ts"
import { changed, type EntityRef } from "../../../services/site/model/Entity.ts"
import { Deliveries } from "../../../services/site/packages/Deliveries.ts"
import { Grants, isTrusted, type InstalledPackage, untrusted } from "../../../services/site/packages/Grants.ts"
import { type Manifest, namesIn, notAskedFor } from "../../../services/site/packages/Manifest.ts"
import { defaultThemeId } from "../../../services/site/public/Themes.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"
import { commitAsActor, retryOnConflict } from "../commit.ts"
import { wakePlugins } from "./events.ts"
import { named, packageDetails } from "./present.ts"

export const installedPackage = Effect.fnUntraced(function* (id: string) {
  if (id === defaultThemeId) return yield* new Conflict({ message: "The default theme is part of Pawl." })
  return yield* named(id, yield* (yield* Grants).installed)
})

export const requireTrusted = (installed: InstalledPackage) =>
  isTrusted(installed) ? Effect.void : Effect.fail(new Conflict(untrusted(installed.state.key)))

/** The setting, as the version that a commit must assume. */
export const themeSetting = Effect.gen(function* () {
  const stored = yield* (yield* Entities).get("setting", "theme")
  const setting: EntityRef<"setting"> = stored ?? { type: "setting", id: "theme", version: 0 }
  return { setting, activeId: stored?.state.value ?? defaultThemeId }
})

const settingEdit = Effect.fnUntraced(function* ({ settings }: Manifest, name: string, typed: string | null) {
  const refuse = (message: string) => invalid(["settings", name.slice(0, 100)], message)
  const setting = settings.find((known) => known.name === name)
  if (setting === undefined) {
    const known = settings.map(({ name }) => name).join(", ") || "none"
    return yield* refuse(`There is no setting "${name.slice(0, 100)}". It has: ${known}.`)
  }
  const value = typed?.trim() ?? ""
  if (value === "") return [name, null] as const
  const url = URL.parse(value)
  if (setting.type === "url" && !(url && isSecureAddress(url, (yield* SiteConfig).local))) {
    const problem = "Expected an https:// address on a public host"
    return yield* invalid(["settings", name], problem, `"${name}" must be an https:// address on a public host.`)
  }
  return [name, { value, secret: setting.type === "secret" }] as const
})

export const savePlugin = Effect.fn("savePlugin")(function* (id: string, edits: PluginEdits) {
  const grants = yield* Grants
  const plugin = yield* installedPackage(id)
  const { manifest, key } = plugin.state
  if (manifest.kind === "theme")
    return yield* new Conflict({ message: `${id} is a theme. To stop using it, activate another.` })
  const excess = edits.grant && notAskedFor(namesIn(edits.grant), manifest)
  if (excess) return yield* invalid(["grant"], excess)
  const settings = yield* Effect.forEach(Object.entries(edits.settings ?? {}), ([name, value]) =>
    settingEdit(manifest, name, value),
  )
  const write = grants.edit(id, key, { permissions: edits.grant, settings: Object.fromEntries(settings) })

  const { enabled = plugin.state.enabled } = edits
  if (enabled === plugin.state.enabled) yield* (yield* Batch).write(write)
  else {
    if (enabled) yield* requireTrusted(plugin)
    const changes = [changed(plugin, { ...plugin.state, enabled })]
    yield* commitAsActor(
      { action: enabled ? "enable" : "disable", changes },
      write,
      grants.requireTrusted(enabled ? key : null),
    )
  }
  yield* Effect.ignore(wakePlugins)
  return yield* named(id, yield* packageDetails)
}, retryOnConflict)

/** Its files stay for as long as history names them, and documents keep the data of its blocks. */
export const uninstallPackage = Effect.fn("uninstallPackage")(function* (id: string) {
  const [installed, { setting, activeId }] = [yield* installedPackage(id), yield* themeSetting]
  if (activeId === id) return yield* new Conflict({ message: `${id} is the site's theme. Activate another first.` })
  yield* commitAsActor(
    { action: "uninstall", changes: [changed(installed, null)], assumes: [setting] },
    (yield* Grants).forget(id),
    (yield* Deliveries).discard(id),
  )
}, retryOnConflict)

export const settleEvents = Effect.fn("settleEvents")(function* (
  id: string,
  how: "retry" | "discard",
  atMost?: number,
) {
  const deliveries = yield* Deliveries
  yield* installedPackage(id)
  const guard = atMost === undefined ? [] : deliveries.requireAtMost(id, atMost)
  yield* Effect.catchTag((yield* Batch).write(guard, deliveries[how](id)), "GuardFailed", ({ detail }) => {
    const message = `Nothing was discarded: by now there are ${detail} events. Ask again to discard them all.`
    return new Conflict({ message })
  })
  yield* Effect.ignore(wakePlugins)
}, retryOnConflict)

export const distrustKey = Effect.fn("distrustKey")(function* (key: string) {
  const grants = yield* Grants
  if (!(yield* grants.keys).some((trusted) => trusted.key === key)) {
    return yield* new NotFound({ message: "That key is not trusted." })
  }
  const { setting, activeId } = yield* themeSetting
  const signed = (yield* grants.installed).filter(({ state }) => state.key === key)
  const plugins = signed.filter(({ state }) => state.manifest.kind === "plugin" && state.enabled)
  const themes = signed.filter(({ id }) => id === activeId)
  const changes = [
    ...plugins.map((plugin) => changed(plugin, { ...plugin.state, enabled: false })),
    ...themes.map(() => changed(setting, { value: defaultThemeId })),
  ]
  if (changes.length === 0) yield* (yield* Batch).write(grants.distrust(key))
  else yield* commitAsActor({ action: "distrust", changes, assumes: [setting] }, grants.distrust(key))
  return { deactivated: [...themes, ...plugins].map(({ id }) => id) }
}, retryOnConflict)

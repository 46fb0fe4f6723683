/** What admins and editors are told of packages. No secret gets past this file. */
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { standardSettings } from "../../../lib/site/packages/ThemeSettings.ts"
import { missing } from "../../../services/platform/Refusals.ts"
import type { Backlog, PackageDetail } from "../../../services/site/api/PackagesApi.ts"
import { readSettings } from "../../../services/site/Entities.ts"
import { Deliveries } from "../../../services/site/packages/Deliveries.ts"
import { granted, Grants, settingValues, whyPaused } from "../../../services/site/packages/Grants.ts"
import { noPermissions } from "../../../services/site/packages/Manifest.ts"
import { PackageFiles } from "../../../services/site/packages/PackageFiles.ts"
import { Sandbox } from "../../../services/site/packages/Sandbox.ts"
import { defaultThemeId } from "../../../services/site/public/Themes.ts"
import { manifestOf } from "./readPackage.ts"

const noBacklog: Backlog = { waiting: 0, failed: 0, lastError: null }

const defaultTheme: Omit<PackageDetail, "active"> = {
  id: defaultThemeId,
  manifest: {
    format: 1,
    kind: "theme",
    id: defaultThemeId,
    name: "Default",
    version: "1.0.0",
    description: "One quiet column of serif type on warm paper.",
    blocks: [],
    events: [],
    permissions: noPermissions,
    settings: standardSettings,
  },
  signer: null,
  granted: noPermissions,
  settings: {},
  paused: null,
  events: noBacklog,
}

export const packageDetails = Effect.gen(function* () {
  const { available } = yield* Sandbox
  const [installed, backlogs, { theme }] = yield* Effect.all(
    [(yield* Grants).installed, (yield* Deliveries).backlogs, readSettings],
    { concurrency: 3 },
  )
  const details = installed.map((stored): PackageDetail => {
    const { id, state, signer, settings } = stored
    const paused = whyPaused(stored, available)
    return {
      id,
      manifest: state.manifest,
      signer: state.key === null ? null : { key: state.key, name: signer },
      active: state.manifest.kind === "theme" ? id === theme : state.enabled,
      granted: granted(stored),
      settings: Record.map(settingValues(stored), (value, name) => (settings[name]?.secret ? null : value)),
      paused: paused?.message ?? null,
      ...(paused?.reason && { pausedBy: paused.reason }),
      events: backlogs.get(id) ?? noBacklog,
    }
  })
  const active = !details.some(({ manifest, active }) => manifest.kind === "theme" && active)
  return [{ ...defaultTheme, active }, ...details]
})

/** Picks a package out of a list of them. */
export const named = <A extends { readonly id: string }>(id: string, all: ReadonlyArray<A>) => {
  const found = all.find((other) => other.id === id)
  return found ? Effect.succeed(found) : Effect.fail(missing("installed package", id))
}

export const listPackages = Effect.gen(function* () {
  const packages = yield* packageDetails
  const shipped = yield* Effect.orDie(Effect.forEach((yield* (yield* PackageFiles).shipped).values(), manifestOf))
  const isHere = (id: string, version: string): boolean =>
    packages.some(({ manifest, signer }) => manifest.id === id && (manifest.version === version || signer !== null))
  return { packages, shipped: shipped.filter(({ id, version }) => !isHere(id, version)) }
})

/** What the admins of this deployment have allowed: keys, and each plugin's permissions and settings. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import type { Write } from "../../platform/Batch.ts"
import type { Refusal } from "../../platform/Refusals.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { TrustedKey } from "../api/PackagesApi.ts"
import type { Entity } from "../model/Entity.ts"
import { inBoth, noPermissions, type Permissions, settingOfHost } from "./Manifest.ts"

/** A value that was given as a secret stays one, whatever a later version of the plugin calls it. */
export interface SettingValue {
  readonly value: string
  readonly secret: boolean
}

export type Memory = Readonly<Record<string, Schema.Json>>

/** An installed package, with what it is allowed here. */
export interface InstalledPackage extends Entity<"package"> {
  /** The name that its key is trusted under. */
  readonly signer: string | null
  /** Null until an admin has decided, as after a rewind or restore has brought the plugin back. */
  readonly permissions: Permissions | null
  readonly settings: Readonly<Record<string, SettingValue>>
  readonly memory: Memory
}

export interface GrantEdits {
  readonly permissions?: Permissions | undefined
  readonly settings?: Readonly<Record<string, SettingValue | null>>
}

export class Grants extends Context.Service<
  Grants,
  {
    /** In order of id. */
    readonly installed: Effect.Effect<ReadonlyArray<InstalledPackage>, StorageError>
    readonly keys: Effect.Effect<ReadonlyArray<TrustedKey>, StorageError>
    /** A key that is trusted already only gets the new name. */
    trust(key: TrustedKey): Effect.Effect<TrustedKey, StorageError>
    distrust(key: string): Write
    /** The guard "trusted". What comes with Pawl has no key, and passes. */
    requireTrusted(key: string | null): Write
    /** First forgets whatever was granted to a plugin of this id from another key. */
    edit(plugin: string, key: string | null, edits: GrantEdits): Write
    remember(plugin: string, memory: Memory): Write
    forget(plugin: string): Write
  }
>()("pawl/site/Grants") {}

export const isTrusted = ({ state, signer }: InstalledPackage): boolean => state.key === null || signer !== null

export const granted = ({ state, permissions }: InstalledPackage): Permissions =>
  inBoth(state.manifest.permissions, permissions ?? noPermissions)

export const settingValues = ({ state, settings }: InstalledPackage): Record<string, string> =>
  Object.fromEntries(
    Object.entries(settings)
      .filter(([name]) => state.manifest.settings.some((setting) => setting.name === name))
      .map(([name, { value }]) => [name, value]),
  )

export const hostsOpenTo = (plugin: InstalledPackage): ReadonlyArray<string> =>
  granted(plugin).hosts.flatMap((host) => {
    const setting = settingOfHost(host)
    return setting === undefined ? host : (URL.parse(plugin.settings[setting]?.value ?? "")?.hostname ?? [])
  })

export const untrusted = (key: string | null): Refusal => ({
  message: "It is signed by a key that this site does not trust.",
  reason: { _tag: "Untrusted", key: String(key) },
})

export const noSandboxMessage =
  "Its code needs Dynamic Workers, and this deployment has no binding for them. " +
  "Add [[worker_loaders]] with the binding LOADER to wrangler.site.toml, and deploy."

/** Why the events of an enabled plugin wait. */
export const whyPaused = (plugin: InstalledPackage, hasSandbox: boolean): Refusal | undefined => {
  const { manifest, enabled, key } = plugin.state
  if (!enabled || manifest.main === undefined) return undefined
  if (!hasSandbox) return { message: noSandboxMessage }
  if (!isTrusted(plugin)) return untrusted(key)
  if (plugin.permissions === null) {
    const message = "A rewind or restore brought it here, so its permissions must be granted again."
    return { message, reason: { _tag: "NotGranted", plugin: plugin.id } }
  }
  const unset = manifest.settings.find(({ name, required }) => required && !Object.hasOwn(plugin.settings, name))
  if (unset !== undefined) {
    const reason = { _tag: "SettingUnset", plugin: plugin.id, setting: unset.name } as const
    return { message: `It needs the setting "${unset.label}".`, reason }
  }
  // A plugin that insists on an address can do nothing while it may not call it.
  const withheld = manifest.permissions.hosts.filter((host) => !granted(plugin).hosts.includes(host)).map(settingOfHost)
  const unreachable = manifest.settings.find(({ name, required }) => required && withheld.includes(name))
  if (unreachable === undefined) return undefined
  const message = `It needs permission to send requests to the host in its setting "${unreachable.label}".`
  return { message, reason: { _tag: "NotGranted", plugin: plugin.id } }
}

import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { Conflict, NotFound, Refusal } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { ThemeValues } from "../model/Settings.ts"
import { Name } from "../model/Person.ts"
import { InstallParams, PackageRefused, PackageSource } from "../packages/InstallPackage.ts"
import { Manifest, Permissions, PublicKey } from "../packages/Manifest.ts"
import { RunAccepted } from "./RunsApi.ts"

export const TrustedKey = Schema.Struct({ key: Schema.String, name: Schema.String, trustedAt: Instant })
export type TrustedKey = typeof TrustedKey.Type

/** `name` is the one that the key is trusted under, and null while it is not trusted. */
const Signer = Schema.Struct({ key: Schema.String, name: Schema.NullOr(Schema.String) })

/** Events that a plugin has not yet taken. `failed` ones have run out of attempts, and wait for a person. */
export const Backlog = Schema.Struct({
  waiting: Schema.Int,
  failed: Schema.Int,
  lastError: Schema.NullOr(Schema.String),
})
export type Backlog = typeof Backlog.Type

export const PackageDetail = Schema.Struct({
  id: Schema.String,
  /** Its `permissions` are what it asks for. */
  manifest: Manifest,
  /** Null if it came with Pawl. */
  signer: Schema.NullOr(Signer),
  /** The site's theme, or a plugin that is enabled. */
  active: Schema.Boolean,
  granted: Permissions,
  /** Those that have a value. That of a secret is null. */
  settings: Schema.Record(Schema.String, Schema.NullOr(Schema.String)),
  /** Why an enabled plugin is given no events. */
  paused: Schema.NullOr(Schema.String),
  pausedBy: Refusal.fields.reason,
  events: Backlog,
})
export type PackageDetail = typeof PackageDetail.Type

export const PackageList = Schema.Struct({
  /** The first is the default theme, which cannot be uninstalled. */
  packages: Schema.Array(PackageDetail),
  /** What comes with Pawl and is not installed, or is installed in another version. */
  shipped: Schema.Array(Manifest),
})

export const Inspection = Schema.Struct({
  manifest: Manifest,
  digest: Schema.String,
  signer: Schema.NullOr(Signer),
  /** What it would take the place of. */
  installed: Schema.NullOr(PackageDetail),
  /** Why an install would be refused, other than a signer that is not trusted. */
  obstacles: Schema.Array(Schema.String),
})
export type Inspection = typeof Inspection.Type

export const PluginEdits = Schema.Struct({
  enabled: Schema.optionalKey(Schema.Boolean),
  /** Replaces what is granted. */
  grant: Schema.optionalKey(Permissions),
  /** Those that are left out keep their values, and null clears one. */
  settings: Schema.optionalKey(
    Schema.Record(Schema.String, Schema.NullOr(Schema.String.check(Schema.isMaxLength(4_000)))),
  ),
})
export type PluginEdits = typeof PluginEdits.Type

const params = { id: Schema.String }
const error = [NotFound, Conflict] as const

export class PackagesApi extends HttpApiGroup.make("packages")
  .add(
    HttpApiEndpoint.get("list", "/packages", { success: PackageList }),
    /** Reads a package and checks its signature. It changes nothing. */
    HttpApiEndpoint.post("inspect", "/packages/inspect", {
      payload: Schema.Struct({ source: PackageSource }),
      success: Inspection,
      error: PackageRefused,
    }),
    /** The body is the package itself. Gives the source to inspect and install. */
    HttpApiEndpoint.post("upload", "/packages/uploads", {
      payload: Schema.Uint8Array.pipe(HttpApiSchema.asUint8Array()),
      success: Schema.Struct({ upload: Schema.String }).pipe(HttpApiSchema.status(201)),
      error: PackageRefused,
    }),
    /** Installs, or upgrades. The run's result is `Installed`. */
    HttpApiEndpoint.post("install", "/packages", { payload: InstallParams, success: RunAccepted }),
    HttpApiEndpoint.patch("save", "/packages/:id", { params, payload: PluginEdits, success: PackageDetail, error }),
    HttpApiEndpoint.delete("uninstall", "/packages/:id", { params, error }),
    /** Retries every failed event, with its count of attempts reset. */
    HttpApiEndpoint.post("retryEvents", "/packages/:id/events/retry", { params, error }),
    /** Drops every event that the plugin has not taken. Refused if there are more than `count`. */
    HttpApiEndpoint.delete("discardEvents", "/packages/:id/events", {
      params,
      query: { count: Schema.optionalKey(Schema.Int) },
      error,
    }),

    /** Gives an address under which, for an hour, the published site is shown in the theme. */
    HttpApiEndpoint.post("previewTheme", "/themes/:id/preview", {
      params,
      payload: [Schema.Struct({ settings: Schema.optionalKey(ThemeValues) }), HttpApiSchema.NoContent],
      success: Schema.Struct({ url: Schema.String, expiresAt: Instant }).pipe(HttpApiSchema.status(201)),
      error,
    }),
    /** Those that are left out keep their values, and null gives one its default again. */
    HttpApiEndpoint.patch("saveThemeSettings", "/themes/:id/settings", {
      params,
      query: { release: Schema.optionalKey(Schema.String) },
      payload: Schema.Struct({ settings: ThemeValues }),
      success: Schema.Struct({ settings: ThemeValues }),
      error,
    }),
    /** Refused, with the cause, unless the theme renders every kind of page. */
    HttpApiEndpoint.post("activateTheme", "/themes/:id/activate", { params, error }),

    HttpApiEndpoint.get("keys", "/package-keys", { success: Schema.Struct({ keys: Schema.Array(TrustedKey) }) }),
    HttpApiEndpoint.post("trust", "/package-keys", {
      payload: Schema.Struct({ key: PublicKey, name: Name }),
      success: TrustedKey,
    }),
    /** Also disables the plugins that it signed, and replaces an active theme of its own by the default. */
    HttpApiEndpoint.delete("distrust", "/package-keys/:key", {
      params: { key: Schema.String },
      success: Schema.Struct({ deactivated: Schema.Array(Schema.String) }),
      error,
    }),
  )
  .annotateEndpoints(Needs, "configure")
  .middleware(Access)
  .prefix("/api/admin") {}

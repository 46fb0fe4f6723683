import * as Schema from "effect/Schema"
import { Refusal } from "../../platform/Refusals.ts"
import { defineWorkflow } from "../../platform/Workflow.ts"
import { UploadId } from "../backup/Restores.ts"
import { PackageId, Permissions } from "./Manifest.ts"

/** An upload, an HTTPS address, or one of the packages that come with Pawl. */
export const PackageSource = Schema.Union([
  Schema.Struct({ upload: UploadId }),
  Schema.Struct({ url: Schema.String.check(Schema.isMaxLength(2_000)) }),
  Schema.Struct({ shipped: PackageId }),
])
export type PackageSource = typeof PackageSource.Type

export const InstallParams = Schema.Struct({
  source: PackageSource,
  /** From an inspection. Any other package is then refused. */
  digest: Schema.optionalKey(Schema.String),
  /** Left out, a new plugin is granted nothing and an upgrade keeps what it had. */
  grant: Schema.optionalKey(Permissions),
})
export type InstallParams = typeof InstallParams.Type

export const Installed = Schema.Struct({
  id: Schema.String,
  kind: Schema.Literals(["theme", "plugin"]),
  version: Schema.String,
})
export type Installed = typeof Installed.Type

/** The package cannot be read, or may not be installed here. */
export class PackageRefused extends Schema.TaggedError<PackageRefused>()("PackageRefused", Refusal.fields, {
  httpApiStatus: 422,
}) {}

export const InstallPackage = defineWorkflow({
  name: "InstallPackage",
  binding: "INSTALL",
  params: InstallParams,
  result: Installed,
})

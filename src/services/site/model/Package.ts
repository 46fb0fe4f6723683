import * as Schema from "effect/Schema"
import { Manifest } from "../packages/Manifest.ts"
import type { EntityDefinition } from "./EntityDefinition.ts"

/** An installed theme or plugin. Its grant and settings are kept apart, where no history, rewind or backup reaches. */
export const Package = Schema.Struct({
  manifest: Manifest,
  /** The SHA-256 of the list of its files and their hashes. */
  digest: Schema.String,
  /** Its files are the blob `packages/<archive>`, which never changes. */
  archive: Schema.String,
  /** That signed it. Null if it came with Pawl. */
  key: Schema.NullOr(Schema.String),
  /** Always true of a theme: the setting `theme` says which is active. */
  enabled: Schema.Boolean,
})
export type Package = typeof Package.Type

export const packagesFolder = "packages/"

export const packageEntity: EntityDefinition<Package> = {
  schema: Package,
  noun: "package",
  stales: "every page",
  file: { folder: packagesFolder, nameAt: "archive" },
}

import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { KeyBusy } from "../../platform/Blobs.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { Package } from "../model/Package.ts"
import type { PackageRefused } from "./InstallPackage.ts"

/** By path, with forward slashes. */
export type Files = ReadonlyMap<string, Uint8Array>

export const manifestPath = "pawl-package.jsonc"
export const signaturePath = "pawl-signature.json"

export const blockPath = (type: string): string => `blocks/${type}.liquid`
export const blockStylesName = "blocks.css"

/** A package is held in a Worker's memory while it is used. `bytes` bounds it both packed and unpacked. */
export const packageLimits = { bytes: 10 * 2 ** 20, files: 1_000, manifestBytes: 64 * 1024 }

export const textOf = (file: Uint8Array | undefined): string => new TextDecoder().decode(file)

export class PackageFiles extends Context.Service<
  PackageFiles,
  {
    /** By id. They are part of the Worker, and so need no signature. */
    readonly shipped: Effect.Effect<ReadonlyMap<string, Files>>
    put(archive: string, files: Files): Effect.Effect<void, KeyBusy | StorageError>
    /** Refused if the blob is gone, or is no longer what was installed. */
    open(installed: Package): Effect.Effect<Files, PackageRefused | StorageError>
  }
>()("pawl/site/PackageFiles") {}

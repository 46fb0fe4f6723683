import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import { themeAssetPrefix } from "../../../lib/site/public/Address.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { Package } from "../model/Package.ts"
import { type Files, textOf } from "../packages/PackageFiles.ts"

export const defaultThemeId = "default"

/** docs/publishing.md says which files a theme has, and what each template is given. */
export interface Theme {
  readonly id: string
  /** Changes whenever one of its assets does. */
  readonly fingerprint: string
  /** By path. Templates are text; those under `assets/` are served as they are. */
  readonly files: ReadonlyMap<string, string | Uint8Array>
  /** The types of block that plugins add, each with the address of its plugin's stylesheet if there is one. */
  readonly pluginBlocks?: ReadonlyMap<string, string | undefined>
}

type ThemeName = Pick<Theme, "id" | "fingerprint">

export const assetsPath = ({ id, fingerprint }: ThemeName): string =>
  `${themeAssetPrefix}${encodeURIComponent(id)}/${fingerprint}/`

/** A theme of these files, which takes from `base` those that it lacks. */
export const laidOver = (base: Theme, name: ThemeName, files: Files): Theme => ({
  ...base,
  ...name,
  files: new Map([
    ...base.files,
    ...Array.from(files, ([path, bytes]) => [path, path.endsWith(".liquid") ? textOf(bytes) : bytes] as const),
  ]),
})

export interface Asset {
  readonly file: string | Uint8Array | undefined
  /** The fingerprint matched. Otherwise this is the theme's current file of that name. */
  readonly current: boolean
}

export class Themes extends Context.Service<
  Themes,
  {
    /** Covers the default theme. A change to any package is a commit, and so changes the globals' stamp. */
    readonly fingerprint: string
    /** With the blocks of the plugins among `packages`. The default theme takes the place of one that is not there. */
    load(id: string, packages?: ReadonlyMap<string, Package>): Effect.Effect<Theme, StorageError>
    /** Of a theme or a plugin. */
    asset(id: string, fingerprint: string, name: string): Effect.Effect<Asset, StorageError>
  }
>()("pawl/site/Themes") {}

import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../../platform/StorageError.ts"

export const defaultThemeId = "default"

/** docs/publishing.md says which files a theme has, and what each template is given. */
export interface Theme {
  readonly id: string
  /** Changes whenever a file does. */
  readonly fingerprint: string
  /** By path. Templates are text; those under `assets/` are served as they are. */
  readonly files: ReadonlyMap<string, string | Uint8Array>
}

export class Themes extends Context.Service<
  Themes,
  {
    /** Covers the themes that ship with Pawl. A change to any other is a commit, and so changes the stamp `shell`. */
    readonly fingerprint: string
    /** The default theme takes the place of one that is not there. */
    load(id: string): Effect.Effect<Theme, StorageError>
  }
>()("pawl/site/Themes") {}

import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../../platform/StorageError.ts"

export const pagesPrefix = "pages/"

/**
 * Rendered pages: one for each path, marked with the version of what it was made from. A reader names the version that
 * it wants, so a page that is stale, or written late, is never served.
 */
export class StoredPages extends Context.Service<
  StoredPages,
  {
    get(path: string, version: string): Effect.Effect<Uint8Array | undefined, StorageError>
    put(path: string, version: string, body: Uint8Array): Effect.Effect<void, StorageError>
    remove(path: string): Effect.Effect<void, StorageError>
  }
>()("pawl/site/StoredPages") {}

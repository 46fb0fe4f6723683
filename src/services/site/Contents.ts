import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../platform/StorageError.ts"
import type { Content } from "./model/Content.ts"

export class Contents extends Context.Service<
  Contents,
  {
    /** Undefined once prune, or a later autosave, has removed it. */
    get(id: string): Effect.Effect<Content | undefined, StorageError>
    /**
     * As many of the contents, from the first on, as fit in `maxBytes`, and always one; ask again for the rest.
     * A removed content is undefined in its place.
     */
    getSome(
      ids: ReadonlyArray<string>,
      maxBytes: number,
    ): Effect.Effect<ReadonlyArray<Content | undefined>, StorageError>
  }
>()("pawl/site/Contents") {}

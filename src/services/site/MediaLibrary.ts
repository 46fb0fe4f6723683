import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../platform/StorageError.ts"
import type { Entity } from "./model/Entity.ts"

export interface MediaFilter {
  /** The trash instead of the library. */
  readonly trashed?: boolean
  /** What the content type starts with: "image", "video/mp4". */
  readonly type?: string
  /** Words that the name or the alt text must hold. */
  readonly search?: string
  /** An id: list those older than it. */
  readonly after?: string
  readonly limit: number
}

export class MediaLibrary extends Context.Service<
  MediaLibrary,
  {
    /** Newest first. */
    list(filter: MediaFilter): Effect.Effect<ReadonlyArray<Entity<"media">>, StorageError>
  }
>()("pawl/site/MediaLibrary") {}

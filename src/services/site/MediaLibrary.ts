import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../platform/StorageError.ts"
import type { Entity } from "./model/Entity.ts"
import type { Limited } from "./TokenLimits.ts"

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

/** Where a file is shown. */
export interface Exposure {
  readonly media: Entity<"media">
  /** The key of the stamp of a live document or of the menus, if one of them shows it. */
  readonly shownBy: string | undefined
  /** A draft that is scheduled to go live shows it. */
  readonly scheduled: boolean
  /** A document has used it at some time. */
  readonly used: boolean
}

/** The one rule for which files visitors get. */
export const isPublic = ({ media: { state }, shownBy, used }: Exposure): boolean =>
  state.deletedAt === null && (shownBy !== undefined || (state.shared ?? !used))

export class MediaLibrary extends Context.Service<
  MediaLibrary,
  {
    /** For those of the files that exist. */
    exposures(ids: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Exposure>, StorageError>
    /** Whether a public field of a draft or of a release's document, a term or a release's change names the file. */
    showsInPreview(id: string): Effect.Effect<boolean, StorageError>
    /** Newest first. */
    list(filter: MediaFilter, actor?: Limited): Effect.Effect<ReadonlyArray<Entity<"media">>, StorageError>
  }
>()("pawl/site/MediaLibrary") {}

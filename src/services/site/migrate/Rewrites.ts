/**
 * Walks a collection in the order of last change, and rewrites it. A document that someone edits moves to the end of
 * that order, so the walk meets it again and needs no separate catching up.
 */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Write } from "../../platform/Batch.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { Commit } from "../Commits.ts"
import type { Entity, EntityType } from "../model/Entity.ts"

/** Just after the document with this version and number. */
export const Position = Schema.Struct({ version: Schema.Int, n: Schema.Int })
export type Position = typeof Position.Type

export interface Walk {
  readonly collection: string
  /** What this run has written since that commit is passed over. */
  readonly runId: string
  readonly since: number
}

export interface Page {
  readonly documents: ReadonlyArray<Entity<"document"> & Position>
  /** The site's last commit when the page was read. */
  readonly head: number
}

export class Rewrites extends Context.Service<
  Rewrites,
  {
    /** The trash is included, here and below. */
    survey(collection: string): Effect.Effect<{ documents: number; head: number }, StorageError>
    page(walk: Walk, after: Position, limit: number): Effect.Effect<Page, StorageError>
    /** Those of the entities that existed at a commit, as they were then. */
    asOf<T extends EntityType>(
      type: T,
      ids: ReadonlyArray<string>,
      commit: number,
    ): Effect.Effect<ReadonlyArray<Entity<T>>, StorageError>
    /** A commit of documents that leaves out those which were changed meanwhile, instead of failing. */
    rewrite(commit: Commit): Effect.Effect<Write, StorageError>
    /** Makes a commit fail as `Outdated` if a document of the collection was written after `head`. */
    requireUnchanged(collection: string, head: number): Write
  }
>()("pawl/site/Rewrites") {}

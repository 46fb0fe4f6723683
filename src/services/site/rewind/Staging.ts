/** The versions that a rewind is going to write, from being worked out to being committed. No body is copied. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { GuardFailed, Write } from "../../platform/Batch.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { Collection } from "../model/Collection.ts"
import type { Content } from "../model/Content.ts"
import type { Document } from "../model/Document.ts"
import type { Entity } from "../model/Entity.ts"
import type { Review, Rewind } from "./RestoreVersion.ts"

/** The first pass stages a version of each entity that existed then. The second, a tombstone for each that did not. */
export type Pass = "mint" | "tombstone"

/** The type and id of a staged version. They are committed in this order. */
export const Key = Schema.Tuple([Schema.String, Schema.String])
export type Key = typeof Key.Type

/** A collection that has changed since the moment, as the rewind will leave it. */
export interface ChangedCollection {
  readonly final: Entity<"collection">
  readonly revisions: ReadonlyArray<Collection>
  /** It and the rewound documents all go back to one moment, so their fields already agree. */
  readonly sameMoment: boolean
}

/** A content with a value under `other` and none under `final` is from the other side of a migration. */
interface Crossing {
  readonly collection: string
  readonly sameMoment: boolean
  readonly ids: ReadonlyArray<{ readonly final: string; readonly other: string }>
}

export interface FinalDocument {
  readonly id: string
  readonly state: Document
}

export class Staging extends Context.Service<
  Staging,
  {
    /** Stages one pass for a range of the commits after `after`, and says where the range ends. */
    stage(rewind: Rewind, pass: Pass, after: number): Effect.Effect<{ write: Write; until: number }, StorageError>
    /**
     * Leaves as it is whatever was edited meanwhile, and whatever could not go back without making the site invalid.
     * Gives the last commit that it took into account.
     */
    reconcile(rewind: Rewind): Effect.Effect<number, GuardFailed | StorageError>
    /** Whether it would remove a field in which a document that was saved after `seen` may have a value. */
    removesFieldInUse(rewind: Rewind): Effect.Effect<boolean, StorageError>
    review(rewind: Rewind): Effect.Effect<Review, StorageError>

    changedCollections(rewind: Rewind): Effect.Effect<ReadonlyArray<ChangedCollection>, StorageError>
    /** Documents that may have such contents once the rewind is done, in order of id. `next` is null at the end. */
    documentsToConvert(
      rewind: Rewind,
      crossings: ReadonlyArray<Crossing>,
      after: string,
    ): Effect.Effect<{ documents: ReadonlyArray<FinalDocument>; next: string | null }, StorageError>
    /** Stages these states in place of whatever was staged. It belongs after `begin` or `close`. */
    restage(
      rewind: Rewind,
      documents: ReadonlyArray<FinalDocument>,
      contents: ReadonlyArray<Content>,
    ): Effect.Effect<Write, StorageError>

    /** The guard "latest": nothing was committed after `head`. */
    requireHead(head: number): Write
    /** Only the last commit of a rewind is a moment that a later rewind or a backup may pick. */
    begin(rewind: Rewind, commit: { readonly isLast: boolean }): Write
    /** Null if no more than `size` versions are left. */
    sliceEnd(rewind: Rewind, after: Key, size: number): Effect.Effect<Key | null, StorageError>
    /** Writes the staged versions after one key and up to another into the commit that has begun. */
    apply(rewind: Rewind, after: Key, until: Key | null): Write

    /** Closes the site to all but this run, and begins a commit. The guard "open" fails if other work has closed it. */
    close(rewind: Rewind): Write
    /** Notes that the site is partly rewound, so that only `open` opens it. */
    keepClosed(rewind: Rewind): Write
    open(rewind: Rewind): Write
    openUnlessPartlyRewound(rewind: Rewind): Write
    /** Removes some of the run's staged versions, and says whether any are left. */
    discardSome(rewind: Rewind): Effect.Effect<boolean, GuardFailed | StorageError>
  }
>()("pawl/site/Staging") {}

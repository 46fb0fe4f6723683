/** Reads releases. They change through `Commits`, like all content. */
import type { Write } from "../../platform/Batch.ts"
import { StorageError } from "../../platform/StorageError.ts"
import { Pin } from "../model/Document.ts"
import { PendingType, type Release } from "../model/Release.ts"
import { PartType } from "./Problems.ts"
import type { Entity, EntityRef, State } from "../model/Entity.ts"
import * as Effect from "effect/Effect"
import * as Context from "effect/Context"

export interface ReleaseHead {
  readonly release: Entity<"release">
  /** The last commit that changed the release or what it holds. */
  readonly revision: number
  /** How many changes it holds or, once it is live, made. */
  readonly size: number
}

export interface PinnedDocument {
  readonly document: Entity<"document">
  readonly collection: Entity<"collection">
  readonly pin: Pin
  readonly title: string
  /** Ids of the media and documents that the pinned edition names. */
  readonly uses: ReadonlyArray<string>
}

export interface PendingChange {
  readonly pending: Entity<"pending">
  /** What it would replace. */
  readonly current: Entity<PendingType> | undefined
}

/** A release with all that it holds, read at one moment. */
export interface OpenRelease extends ReleaseHead {
  readonly documents: ReadonlyArray<PinnedDocument>
  readonly changes: ReadonlyArray<PendingChange>
}

/** An entity that a release wrote as it went live. A null state did not exist, or does not. */
export interface Released<T extends PartType = PartType> extends EntityRef<T> {
  readonly label: string
  readonly before: State<T> | null
  readonly after: State<T> | null
  readonly current: State<T> | null
  /** The commit of the release. */
  readonly commit: number
  /** Someone has published, imported or rewound it since. */
  readonly republished: boolean
  /** `before` is not what it replaced: prune took that while the release was deleted or rewound. */
  readonly pruned: boolean
}

/** Another release, not yet live, that changes the same thing. */
export interface Clash {
  readonly type: PartType
  readonly id: string
  readonly name: string
}

export class Releases extends Context.Service<
  Releases,
  {
    head(id: string): Effect.Effect<ReleaseHead | undefined, StorageError>
    open(id: string): Effect.Effect<OpenRelease | undefined, StorageError>
    /** Newest first. */
    list(filter: {
      readonly published?: boolean
      /** The id of the API token that made it. */
      readonly token?: string
      readonly after?: string
      readonly limit: number
    }): Effect.Effect<ReadonlyArray<ReleaseHead>, StorageError>
    /** One with the same name, owner and token that is not scheduled and has never been live. */
    namesake(release: Release): Effect.Effect<ReleaseHead | undefined, StorageError>
    /** Makes a commit fail as outdated if there is one by then. */
    requireNoNamesake(release: Release): Write
    /** What the run that made a release live wrote. */
    releasedBy(runId: string): Effect.Effect<ReadonlyArray<Released>, StorageError>
    clashes(id: string): Effect.Effect<ReadonlyArray<Clash>, StorageError>
    /** Live documents that the release leaves alone, and that refer to one which it withdraws. */
    referrers(
      id: string,
    ): Effect.Effect<ReadonlyArray<{ readonly target: string; readonly title: string }>, StorageError>
    /** The files in the trash that these contents name. */
    trashedFilesIn(contents: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Entity<"media">>, StorageError>
    /** Whether the release has an edition or a change that names the media file. */
    shows(id: string, media: string): Effect.Effect<boolean, StorageError>
    /** Makes a commit fail as outdated if the release, or what it holds, has changed since it was read. */
    requireUnchanged(head: ReleaseHead): Write
    /** Makes a commit fail as outdated if the release holds more than `size` changes by then. */
    requireAtMost(id: string, size: number): Write
  }
>()("pawl/site/Releases") {}

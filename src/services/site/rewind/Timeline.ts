/** The site's commits, as moments to go back to. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import { EntityType } from "../model/Entity.ts"
import type { Author } from "./RestoreVersion.ts"

export interface Moment {
  readonly commit: number
  readonly at: number
}

/** One run, or consecutive commits of one person, or of one of their tokens. */
export const Activity = Schema.Struct({
  actor: Schema.String,
  token: Schema.NullOr(Schema.String),
  actorName: Schema.String,
  runId: Schema.NullOr(Schema.String),
  /** The release that this made live, while its own undo can take it back. A rewind would leave what has later drafts. */
  release: Schema.NullOr(Schema.Struct({ id: Schema.String, name: Schema.String })),
  actions: Schema.Array(Schema.String),
  startedAt: Instant,
  endedAt: Instant,
  /** A rewind to the commit before `firstCommit` gives the site as it was before this. */
  firstCommit: Schema.Int,
  lastCommit: Schema.Int,
  /** How many things it changed, and the first few: each as it left it, and with its former label if it changed that. */
  count: Schema.Int,
  items: Schema.Array(
    Schema.Struct({ type: EntityType, id: Schema.String, label: Schema.String, was: Schema.NullOr(Schema.String) }),
  ),
})
export type Activity = typeof Activity.Type

export interface CommitRecord extends Moment {
  readonly actor: string
  readonly token: string | null
  readonly runId: string | null
}

/** All of a run's commits, or the person's commits outside runs between two numbers. */
export interface CommitRange {
  readonly actor: string
  readonly token: string | null
  readonly runId: string | null
  readonly first: number
  readonly last: number
}

/** A complete run of a change that can be previewed. Older runs lack `seen` and `epoch`. */
export interface PastRun {
  readonly id: string
  readonly dryRun: boolean
  readonly seen: number | null
  readonly epoch: string | null
}

export class Timeline extends Context.Service<
  Timeline,
  {
    /** `epoch` is null while a restore or a clear replaces the log, and nothing else here can then be trusted. */
    readonly present: Effect.Effect<{ head: number; epoch: string | null; closed: boolean }, StorageError>
    /**
     * The last commit up to a time or a number, and the first if there is none. One that left the site partly
     * rewound is passed over: nobody saw that site.
     */
    momentAt(upTo: { readonly at: number } | { readonly commit: number }): Effect.Effect<Moment, StorageError>
    firstCommitOf(runId: string): Effect.Effect<number | undefined, StorageError>
    /** The actor's latest complete run since a time that has these parameters, and lacks those that are undefined. */
    lastRun(
      workflow: string,
      actor: string,
      since: number,
      params: Readonly<Record<string, string | number | undefined>>,
    ): Effect.Effect<PastRun | undefined, StorageError>
    hasCommitted(author: Author): Effect.Effect<boolean, StorageError>
    hasExisted(collection: string): Effect.Effect<boolean, StorageError>
    /** Newest first. Of a run, only the last commit is listed. */
    commits(page: {
      readonly before: number
      readonly author: Author
      readonly limit: number
    }): Effect.Effect<ReadonlyArray<CommitRecord>, StorageError>
    describe(ranges: ReadonlyArray<CommitRange>): Effect.Effect<ReadonlyArray<Activity>, StorageError>
  }
>()("pawl/site/Timeline") {}

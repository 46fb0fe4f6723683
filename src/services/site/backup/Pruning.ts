/** PrunePolicies and SweepMedia: what may go, and the record of what has gone. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Write } from "../../platform/Batch.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import { defineWorkflow } from "../../platform/Workflow.ts"
import type { EntityRef } from "../model/Entity.ts"
import type { RowKey } from "./Snapshots.ts"

/** How many more could go, once a backup holds them. */
const awaitingBackup = Schema.Int

export const Pruned = Schema.Struct({ versions: Schema.Int, contents: Schema.Int, files: Schema.Int, awaitingBackup })

export const PrunePolicies = defineWorkflow({
  name: "PrunePolicies",
  binding: "PRUNE",
  params: Schema.Struct({}),
  result: Pruned,
})

export const Swept = Schema.Struct({
  /** Taken out of the trash. A rewind can still bring them back. */
  erased: Schema.Int,
  /** Their history is gone too. Their bytes go when no kept backup names them. */
  forgotten: Schema.Int,
  awaitingBackup,
})

export const SweepMedia = defineWorkflow({
  name: "SweepMedia",
  binding: "SWEEP_MEDIA",
  params: Schema.Struct({}),
  result: Swept,
})

/** What protects a version, whatever the caps say. */
export const Protection = Schema.Struct({
  /** A rewind may ask for the state at this commit, or at any later one. */
  rewindsFrom: Schema.Int,
  /** The run of the latest rewind, which can be undone however old it is. */
  lastRewind: Schema.NullOr(Schema.String),
  /** The newest verified backup holds the log up to this commit. */
  backedUpTo: Schema.Int,
})
export type Protection = typeof Protection.Type

/** The entity's state is unknown from commit `from` up to, and not including, `to`. */
export interface Span {
  readonly type: string
  readonly id: string
  readonly from: number
  readonly to: number
}

/** Spans of one entity that touch or overlap become one. */
export const mergeSpans = (spans: ReadonlyArray<Span>): ReadonlyArray<Span> =>
  [...Map.groupBy(spans, ({ type, id }) => `${type} ${id}`).values()].flatMap((own) => {
    const merged: Array<Span> = []
    for (const span of own.toSorted((a, b) => a.from - b.from)) {
      const last = merged.at(-1)
      if (last === undefined || last.to < span.from) merged.push(span)
      else merged[merged.length - 1] = { ...last, to: Math.max(last.to, span.to) }
    }
    return merged
  })

/** What can be removed from one page of a table. `next` is where the following page begins, if there is one. */
export interface Removal<Next> {
  readonly write: Write
  readonly count: number
  readonly awaitingBackup: number
  readonly next: Next | undefined
}

type Read<A> = Effect.Effect<A, StorageError>

export class Pruning extends Context.Service<
  Pruning,
  {
    protection(rewindsFromTime: number): Read<Protection>
    /** Versions beyond their entity's cap. The write also records their spans. */
    oldVersions(
      after: RowKey,
      protection: Protection,
      caps: { readonly document: number; readonly other: number },
    ): Read<Removal<RowKey>>
    /** Contents that no version names, by document. The write checks again. */
    unnamedContents(after: string, protection: Protection): Read<Removal<string>>
    /** Media that went to the trash before this time, and that no protected version uses. */
    trashedMedia(
      after: string,
      protection: Protection,
      trashedBefore: number,
    ): Read<{ readonly media: ReadonlyArray<EntityRef<"media">>; readonly next: string | undefined }>
    /** A guard named "unused". */
    requireUnused(media: ReadonlyArray<EntityRef<"media">>, protection: Protection): Write
    /** The history of erased media that no rewind can need. The write is guarded against a new use. */
    erasedMedia(after: string, protection: Protection): Read<Removal<string>>
    /** Those of the keys that a kept backup names. */
    inKeptBackups(keys: ReadonlyArray<string>): Read<ReadonlySet<string>>
    forgetFiles(keys: ReadonlyArray<string>): Write
  }
>()("pawl/site/Pruning") {}

/** The runs of ScheduledPublish, many at a time. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { PreparedRun } from "../../platform/Runs.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import { ReleaseSchedule, type Schedule } from "./Workflows.ts"

export interface Unattended {
  readonly documents: ReadonlyArray<Schedule>
  readonly releases: ReadonlyArray<ReleaseSchedule>
  readonly takedowns: ReadonlyArray<Schedule>
}

export class ScheduledRuns extends Context.Service<
  ScheduledRuns,
  {
    /**
     * For bulk writers: a run for each of any number of schedules, unless it has one. Put `write` in the batch that
     * sets the schedules, or a later one. The runs of schedules that they replace are cancelled automatically. `by` is the
     * run that sets them, if one does: they inherit its token.
     */
    prepare(
      schedules: ReadonlyArray<Schedule>,
      by: { readonly actor: string; readonly id?: string },
    ): Effect.Effect<Omit<PreparedRun, "id">>
    /** Schedules that are not held, in order of time and document: all, or those that one run wrote. */
    list(after: Schedule, limit: number, runId?: string): Effect.Effect<ReadonlyArray<Schedule>, StorageError>
    /**
     * What is not held and has no run: documents' schedules that are due by `now`, and releases and takedowns that are due
     * by `soon`. None while the site is closed.
     */
    unattended(now: number, soon: number, limit: number): Effect.Effect<Unattended, StorageError>
    /** The oldest schedule that was both set and due by `time` and is not held. */
    overdue(time: number): Effect.Effect<{ title: string; at: number } | undefined, StorageError>
  }
>()("pawl/site/ScheduledRuns") {}

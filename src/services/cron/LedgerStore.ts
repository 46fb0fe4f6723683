/** The storage of the ledger object. Only that object's programs use it. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../platform/StorageError.ts"
import type { AuditRecord } from "./api/Views.ts"
import type { JobState } from "./JobState.ts"
import type { Alert } from "../../lib/cron/rules/Entry.ts"
import type { Run } from "./Run.ts"

/** A route that Vercel calls through the fence, and that no job in the jobs file has. */
export interface UnknownRoute {
  readonly app: string
  readonly path: string
  readonly seenAt: number
}

export interface Summary {
  readonly strays?: ReadonlyArray<UnknownRoute>
  readonly lastTickAt: number
  /** The origin at which the Worker was last reached, for links in alerts. */
  readonly origin?: string
}

export interface QueuedAlert {
  /** The same in every attempt at delivery. */
  readonly id: string
  readonly alert: Alert
  readonly attempts: number
  readonly dueAt: number
}

export interface Changes {
  summary?: Summary
  readonly states: Map<string, JobState>
  readonly runs: Array<readonly [job: string, run: Run]>
  readonly alerts: Array<QueuedAlert>
  readonly deliveredAlerts: Array<string>
  readonly audit: Array<Omit<AuditRecord, "id">>
  readonly trims: Array<readonly [job: string, floor: number]>
}

type Stored<A> = Effect.Effect<A, StorageError>

export class LedgerStore extends Context.Service<
  LedgerStore,
  {
    /** Brings the tables up to date first. */
    readonly load: Stored<{
      readonly summary: Summary
      readonly states: Map<string, JobState>
      readonly hasAlerts: boolean
    }>
    /** All or nothing. */
    commit(changes: Changes): Stored<void>
    /** Newest first. */
    runs(job: string, range: { after: number; through: number; limit: number }): Stored<ReadonlyArray<Run>>
    /** The newest slots of each job, newest first. */
    recent(
      jobs: ReadonlyArray<string>,
      limit: number,
    ): Stored<ReadonlyArray<Pick<Run, "slot" | "outcome"> & { job: string }>>
    /** The slot of the job's `rank`th newest run. */
    slotAtRank(job: string, rank: number): Stored<number | undefined>
    /** Newest first. */
    audit(query: { job?: string | undefined; before: number; limit: number }): Stored<ReadonlyArray<AuditRecord>>
    /** Oldest first. */
    alerts(limit: number): Stored<ReadonlyArray<QueuedAlert>>
    readonly undeliveredAlerts: Stored<number>
  }
>()("pawl/cron/LedgerStore") {}

export class Alarm extends Context.Service<
  Alarm,
  {
    readonly get: Stored<number | undefined>
    /** Replaces the one that was set. */
    set(time: number): Stored<void>
  }
>()("pawl/cron/Alarm") {}

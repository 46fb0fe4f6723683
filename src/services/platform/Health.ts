import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { IsoTime } from "./Instant.ts"
import { LockHolder } from "./Locks.ts"
import { Reason } from "./Reason.ts"
import { RunSummary } from "./Runs.ts"
import type { StorageError } from "./StorageError.ts"

export const Finding = Schema.Struct({
  /** `failing` means overdue or broken, and trips outside monitors. `warning` only asks for a look. */
  status: Schema.Literals(["ok", "warning", "failing"]),
  /** A sentence that says what was found. A front end adds where to deal with it, by `reasons`. */
  detail: Schema.String,
  reasons: Schema.optionalKey(Schema.Array(Reason)),
})
export type Finding = typeof Finding.Type

export const finding = (status: Finding["status"], detail: string, ...reasons: ReadonlyArray<Reason>): Finding =>
  reasons.length === 0 ? { status, detail } : { status, detail, reasons }

/** Anyone can make the site run its checks, through the monitors' route, so keep each to an indexed query or two. */
export interface HealthCheck<R = never> {
  /** Shown to strangers while the check is failing. */
  readonly name: string
  readonly run: Effect.Effect<Finding, unknown, R>
}

type NeedsOf<Check> = Check extends HealthCheck<infer R> ? R : never

/** A list that needs whatever any of its checks needs. */
export const checkList = <Checks extends ReadonlyArray<HealthCheck<unknown>>>(
  ...checks: Checks
): ReadonlyArray<HealthCheck<NeedsOf<Checks[number]>>> => checks as never

const LoopHealth = Schema.Struct({
  workflow: Schema.String,
  instanceId: Schema.String,
  alive: Schema.Boolean,
  nextWakeAt: Schema.NullOr(IsoTime),
  /** Of any run of the Workflow that did its work, nightly or asked for. */
  lastSuccessAt: Schema.NullOr(IsoTime),
})
export type LoopHealth = typeof LoopHealth.Type

export const HealthReport = Schema.Struct({
  /** No check is failing. */
  ok: Schema.Boolean,
  checks: Schema.Array(Schema.Struct({ name: Schema.String, ...Finding.fields })),
  loops: Schema.Array(LoopHealth),
  /** Queued but not started, or in one attempt at a step for far too long. */
  stuckRuns: Schema.Array(RunSummary),
  /** Still asleep past their time, such as a scheduled publish. */
  overdueRuns: Schema.Array(RunSummary),
  /** Of the last seven days, and not since retried or dismissed. */
  failedRuns: Schema.Array(RunSummary),
  lock: Schema.NullOr(LockHolder),
})
export type HealthReport = typeof HealthReport.Type

export interface RunLimits {
  readonly queuedBefore: number
  readonly silentSince: number
  readonly dueBefore: number
  readonly failedAfter: number
}

export interface RunFacts extends Pick<HealthReport, "stuckRuns" | "overdueRuns" | "failedRuns"> {
  readonly loops: ReadonlyArray<{ readonly run: RunSummary; readonly lastSuccessAt: number | undefined }>
  /** The keeper has left a run alone that was due to be checked before `dueBefore`. */
  readonly keeperIsLate: boolean
}

export class RunHealth extends Context.Service<
  RunHealth,
  {
    /** One round trip. Each list is cut short at twenty. */
    read(loopIds: ReadonlyArray<string>, limits: RunLimits): Effect.Effect<RunFacts, StorageError>
  }
>()("pawl/platform/RunHealth") {}

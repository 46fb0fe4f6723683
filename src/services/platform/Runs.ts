/** A run is one request for a Workflow. Its row in D1 is the outbox, the record, and what keeps it from doubling. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { dayMs } from "../../lib/platform/Durations.ts"
import type { GuardFailed, Write } from "./Batch.ts"
import { IsoTime } from "./Instant.ts"
import type { StorageError } from "./StorageError.ts"
import type { Definition } from "./Workflow.ts"

export const RunStatus = Schema.Literals(["queued", "running", "waiting", "complete", "failed"])
export type RunStatus = typeof RunStatus.Type

export const hasEnded = (status: RunStatus): boolean => status === "complete" || status === "failed"

export const Progress = Schema.Struct({
  done: Schema.Int,
  total: Schema.optionalKey(Schema.Int),
  /** What is being counted, in the plural: "documents". */
  unit: Schema.optionalKey(Schema.String),
})
export type Progress = typeof Progress.Type

export const RunStep = Schema.Struct({
  name: Schema.String,
  status: Schema.Literals(["running", "waiting", "complete", "failed"]),
  startedAt: IsoTime,
  finishedAt: Schema.NullOr(IsoTime),
  /** Attempts that failed, and the last one's cause. */
  failures: Schema.Int,
  error: Schema.NullOr(Schema.String),
  progress: Schema.NullOr(Progress),
})
export type RunStep = typeof RunStep.Type

export const RunSummary = Schema.Struct({
  id: Schema.String,
  workflow: Schema.String,
  status: RunStatus,
  actor: Schema.String,
  token: Schema.NullOr(Schema.String),
  subject: Schema.NullOr(Schema.String),
  label: Schema.NullOr(Schema.String),
  /** The run's id in Cloudflare's dashboard. Each retry, revival and hand-over makes a new one. */
  instanceId: Schema.String,
  createdAt: IsoTime,
  wakeAt: Schema.NullOr(IsoTime),
  finishedAt: Schema.NullOr(IsoTime),
  /** Why a complete run did nothing. */
  skipped: Schema.NullOr(Schema.String),
  error: Schema.NullOr(Schema.String),
  /** It has failed, and not with an error that says `permanent = true`. */
  retryable: Schema.Boolean,
  /** It has failed, and health no longer warns of it. */
  dismissed: Schema.Boolean,
})
export type RunSummary = typeof RunSummary.Type

export const Run = Schema.Struct({
  ...RunSummary.fields,
  steps: Schema.Array(RunStep),
  /** In the JSON form of the Workflow's result schema; null until the run is complete. */
  result: Schema.Json,
})
export type Run = typeof Run.Type

/**
 * Whether the run failed with an error that its step declared, which a retry would only repeat. The run's error is then
 * the step's word for word, while any other failure has the step's name put before it.
 */
export const wasRefused = ({ steps, error }: Run): boolean =>
  steps.some((step) => step.status === "failed" && step.error === error)

/** The actor of runs that no person asked for. */
export const systemActor = "system"

/** How long a run is kept after it ends. A daily Workflow's latest success is kept for good. */
export const retentionMs = 30 * dayMs

/** How long a queued run is left to whoever queued it, before the keeper starts it. */
export const startGraceMs = 5000

/** How often the keeper checks that a running run still has a live instance. */
export const checkIntervalMs = 60_000

export interface Origin {
  /** The id of the person who asked, or `systemActor`. */
  readonly actor: string
  /** The id of the API token with which they asked. */
  readonly token?: string
  /** What it works on, such as a document's id. Runs can be listed by it. */
  readonly subject?: string
  /** What a person calls that, such as the name of a file. */
  readonly label?: string | undefined
  /** Up to 80 letters, digits, `_` and `-`. While a run with this id is kept, asking again starts nothing. */
  readonly id?: string
}

export interface PreparedRun {
  readonly id: string
  /** Commit this in the batch that makes the change. From then on the run will happen. */
  readonly write: Write
  /** Call it after the commit, to begin at once. Should it be lost, the keeper starts the run. */
  readonly start: Effect.Effect<void>
}

export interface RunFilter {
  readonly workflow?: string
  readonly status?: RunStatus
  readonly subject?: string
  readonly actor?: string
  /** A run's id: list those older than it. */
  readonly before?: string
  readonly limit: number
}

export class Runs extends Context.Service<
  Runs,
  {
    prepare<Params>(definition: Definition<Params>, params: NoInfer<Params>, origin: Origin): Effect.Effect<PreparedRun>
    /** Prepares a run, commits it after `writes` in one batch, and starts it. Gives its id. */
    start<Params>(
      definition: Definition<Params>,
      params: NoInfer<Params>,
      origin: Origin,
      ...writes: ReadonlyArray<Write>
    ): Effect.Effect<string, GuardFailed | StorageError>
    /** A guard named "unfinished-run", whose detail is the id of the run in the way. */
    noneUnfinished(definition: Definition, subject?: string): Write
    /** Ends an unfinished run as skipped: its guard refuses at once, its steps stop within a second, and no clean-up runs. */
    skip(id: string, reason: string): Effect.Effect<Write>
    /** Starts a failed run again. False if it is not `retryable`. */
    retry(id: string): Effect.Effect<boolean, StorageError>
    /** Takes a failed run out of the health report, until it fails again. False if it is not a failed run. */
    dismiss(id: string): Effect.Effect<boolean, StorageError>
    get(id: string): Effect.Effect<Run | undefined, StorageError>
    /** Newest first. */
    list(filter: RunFilter): Effect.Effect<ReadonlyArray<RunSummary>, StorageError>
  }
>()("pawl/platform/Runs") {}

/** What an instance writes about its run. Every write is void once the run has ended or has a newer instance. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { CurrentRun } from "./Steps.ts"
import type { StorageError } from "./StorageError.ts"
import type { Payload } from "./Workflow.ts"

export interface StepKey {
  readonly name: string
  /** Counts the steps of this name from 1. */
  readonly occurrence: number
}

/** A step's end is written with the next step's start, which keeps recording to one round trip a step. */
export interface StepEnd extends StepKey {
  readonly status: "complete" | "failed"
  readonly error?: string | undefined
  /** For later instances of the run to take over. */
  readonly outcome?: string | undefined
}

export interface StepStart extends StepKey {
  readonly position: number
  readonly ended: ReadonlyArray<StepEnd>
  /** Left out when the run is known to be recorded as running already. */
  readonly run?: { readonly wakeAt: number | undefined; readonly error: string | undefined } | undefined
}

export interface StartedStep {
  readonly run: CurrentRun["Service"]
  /** What an earlier instance got from this step. */
  readonly outcome: string | undefined
  /** The run has failed, and only its clean-up is left. */
  readonly runError: string | undefined
  noteFailure(error: string): Effect.Effect<void, StorageError>
}

export type Ending =
  | { readonly _tag: "Complete"; readonly result: string }
  | { readonly _tag: "Skipped"; readonly reason: string }
  | { readonly _tag: "Failed"; readonly error: string }
  | { readonly _tag: "HandedOver" }

export class RunLog extends Context.Service<
  RunLog,
  {
    /** Fences off earlier attempts at the step. Undefined if the run no longer belongs to this instance. */
    startStep(instance: Payload, start: StepStart): Effect.Effect<StartedStep | undefined, StorageError>
    /** Frees the run's lock, unless it is handed over. */
    end(instance: Payload, ended: ReadonlyArray<StepEnd>, ending: Ending): Effect.Effect<void, StorageError>
  }
>()("pawl/platform/RunLog") {}

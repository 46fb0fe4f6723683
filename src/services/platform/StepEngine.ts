/** Cloudflare's `step` object, for one instance. Only the bridge calls it. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

export interface StepSettings {
  readonly timeoutMs: number
  /** The wait before each retry. Its length is the retry budget. */
  readonly retryDelaysMs: ReadonlyArray<number>
}

export class AttemptFailed extends Schema.TaggedError<AttemptFailed>()("AttemptFailed", {
  message: Schema.String,
  retryable: Schema.Boolean,
}) {}

/** The step has used up its retries, or hit a defect. */
export class StepFailed extends Schema.TaggedError<StepFailed>()("StepFailed", {
  step: Schema.String,
  reason: Schema.String,
}) {
  override get message(): string {
    return `The step "${this.step}" failed: ${this.reason}`
  }
}

/** The engine is pausing, ending or restarting the instance, and must get `cause` back untouched. */
export class EngineSignal extends Schema.TaggedError<EngineSignal>()("EngineSignal", { cause: Schema.Defect() }) {}

/** A step whose record was deferred is written to D1 once it has run this long, so that people can see it. */
export const recordingDelayMs = 500

export class StepEngine extends Context.Service<
  StepEngine,
  {
    /** Gives the text in the journal if this step has run before. Otherwise retries `attempt`, and journals its text. */
    do(
      name: string,
      settings: StepSettings,
      attempt: Effect.Effect<string, AttemptFailed>,
    ): Effect.Effect<string, StepFailed | EngineSignal>
    /** Waits `recordingDelayMs` on the engine's own clock, which in tests is not the one that steps see. */
    readonly recordingDelay: Effect.Effect<void>
    /** The duration is part of the journal's key, so it must come from a step. */
    sleep(name: string, durationMs: number): Effect.Effect<void, EngineSignal>
  }
>()("pawl/platform/StepEngine") {}

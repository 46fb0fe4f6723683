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

/** The step's budget is spent, or it hit a defect. */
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

export const momentMs = 500

export class StepEngine extends Context.Service<
  StepEngine,
  {
    /** The journalled text of this occurrence of `name`, or else `attempt`, repeated until it gives one. */
    do(
      name: string,
      settings: StepSettings,
      attempt: Effect.Effect<string, AttemptFailed>,
    ): Effect.Effect<string, StepFailed | EngineSignal>
    /** Waits for as long as a step may run before people should see that it does. */
    readonly moment: Effect.Effect<void>
    /** The duration is part of the journal's key, so it must come from a step. */
    sleep(name: string, durationMs: number): Effect.Effect<void, EngineSignal>
  }
>()("pawl/platform/StepEngine") {}

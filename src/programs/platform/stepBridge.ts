/** Runs a Workflow's Effect steps on the engine. */
import type * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import {
  type EngineSignal,
  StepEngine,
  type StepFailed,
  type StepSettings,
} from "../../services/platform/StepEngine.ts"
import { defaultRetry, defaultTimeout, Skipped, type StepPlan, Steps } from "../../services/platform/Steps.ts"
import { fromJsonText } from "../../services/platform/Workflow.ts"
import { retryDelaysMs } from "./retryBudget.ts"
import { attemptFailed, attemptWork, readOutcome } from "./stepAttempt.ts"
import type { Recorder } from "./stepRecorder.ts"

/** Why the body must stop. No step runs after one, so a body that catches everything still cannot go on. */
export type Halt =
  | EngineSignal
  | { readonly _tag: "Superseded" | "HandedOver" }
  | { readonly _tag: "Abandoned"; readonly error: string }

/** One pass through the body. The engine starts another, from the top, each time it resumes the instance. */
export interface Execution {
  halt: Halt | undefined
  /** Set while the clean-up runs. */
  failure: string | undefined
  readonly recorder: Recorder
}

// An instance may make a million subrequests, so this allows each step ten thousand.
const stepsBeforeHandOver = 100

// Our timeout must fire before the engine's, because only ours interrupts the work.
const engineTimeoutMarginMs = 10_000

export const settingsFor = (plan: Pick<StepPlan<unknown, unknown>, "retry" | "timeout">): Effect.Effect<StepSettings> =>
  Effect.map(retryDelaysMs(plan.retry ?? defaultRetry), (delays) => ({
    retryDelaysMs: delays,
    timeoutMs: Duration.toMillis(plan.timeout ?? defaultTimeout) + engineTimeoutMarginMs,
  }))

const halt = (execution: Execution, reason: Halt): Effect.Effect<never> =>
  Effect.suspend(() => {
    execution.halt ??= reason
    return Effect.interrupt
  })

export const makeSteps = Effect.fnUntraced(function* (execution: Execution) {
  const engine = yield* StepEngine
  // Whoever implements a Workflow is asked for every service that its steps need.
  const services = (yield* Effect.context<never>()) as Context.Context<unknown>

  const run = Effect.fnUntraced(function* <A, Expected>(
    plan: StepPlan<A, Expected>,
    work: Effect.Effect<unknown, unknown, unknown>,
  ): Effect.fn.Return<A, Expected | Skipped | StepFailed> {
    if (execution.halt) return yield* Effect.interrupt
    const step = execution.recorder.next(plan, execution.failure)
    const attempt = step
      .attempt((started) => attemptWork(plan, work, started))
      .pipe(
        Effect.withSpan(plan.name, undefined, { captureStackTrace: false }),
        Effect.catchCause((cause) => Effect.fail(attemptFailed(cause))),
        Effect.setContext(services),
      )
    const stored = yield* engine.do(plan.name, yield* settingsFor(plan), attempt).pipe(
      Effect.catchTag("EngineSignal", (signal) => halt(execution, signal)),
      Effect.tapError(({ reason }) => Effect.sync(() => step.fail(reason))),
    )

    // From here on a first run and a replay have the same text, and take the same path.
    const { kind, text } = readOutcome(stored)
    if (kind === "superseded") return yield* halt(execution, { _tag: "Superseded" })
    if (kind === "abandoned") return yield* halt(execution, { _tag: "Abandoned", error: text })
    step.complete(stored)
    const what = `The outcome of the step "${plan.name}"`
    if (kind === "skipped") return yield* new Skipped({ reason: text })
    if (kind === "result") return plan.result ? yield* fromJsonText(plan.result, text, what) : (undefined as A)
    if (plan.errors) return yield* Effect.flip(fromJsonText(plan.errors, text, what))
    return yield* Effect.die(new Error(`${what} is an error that it no longer expects.`))
  })

  return Steps.of({
    run,
    sleep: (name, durationMs) =>
      Effect.suspend(() => (execution.halt ? Effect.interrupt : engine.sleep(name, durationMs))).pipe(
        Effect.catchTag("EngineSignal", (signal) => halt(execution, signal)),
      ),
    handOverIfLong: Effect.suspend(() =>
      execution.recorder.continuations() >= stepsBeforeHandOver ? halt(execution, { _tag: "HandedOver" }) : Effect.void,
    ),
  })
})

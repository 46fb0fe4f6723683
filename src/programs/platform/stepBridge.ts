/** The one bridge between Effect steps and the engine, for one life of one instance. */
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

export interface Life {
  halt: Halt | undefined
  /** Set while the clean-up runs. */
  failure: string | undefined
  readonly recorder: Recorder
}

// A hundredth of the limit on steps, which leaves each step ten thousand subrequests.
const stepsBeforeHandOver = 100

// Lets the bridge's timeout, which can interrupt the work and say so, come before the engine's.
const engineTimeoutMarginMs = 10_000

export const settingsFor = (plan: Pick<StepPlan<unknown, unknown>, "retry" | "timeout">): Effect.Effect<StepSettings> =>
  Effect.map(retryDelaysMs(plan.retry ?? defaultRetry), (delays) => ({
    retryDelaysMs: delays,
    timeoutMs: Duration.toMillis(plan.timeout ?? defaultTimeout) + engineTimeoutMarginMs,
  }))

const halt = (life: Life, reason: Halt): Effect.Effect<never> =>
  Effect.suspend(() => {
    life.halt ??= reason
    return Effect.interrupt
  })

export const makeSteps = Effect.fnUntraced(function* (life: Life) {
  const engine = yield* StepEngine
  // Whoever implements a Workflow is asked for every service that its steps need.
  const services = (yield* Effect.context<never>()) as Context.Context<unknown>

  const run = Effect.fnUntraced(function* <A, Expected>(
    plan: StepPlan<A, Expected>,
    work: Effect.Effect<unknown, unknown, unknown>,
  ): Effect.fn.Return<A, Expected | Skipped | StepFailed> {
    if (life.halt) return yield* Effect.interrupt
    const step = life.recorder.next(plan, life.failure)
    const attempt = step
      .attempt((started) => attemptWork(plan, work, started))
      .pipe(
        Effect.withSpan(plan.name, undefined, { captureStackTrace: false }),
        Effect.catchCause((cause) => Effect.fail(attemptFailed(cause))),
        Effect.setContext(services),
      )
    const stored = yield* engine.do(plan.name, yield* settingsFor(plan), attempt).pipe(
      Effect.catchTag("EngineSignal", (signal) => halt(life, signal)),
      Effect.tapError(({ reason }) => Effect.sync(() => step.fail(reason))),
    )

    // From here on a first run and a replay have the same text, and take the same path.
    const { kind, text } = readOutcome(stored)
    if (kind === "superseded") return yield* halt(life, { _tag: "Superseded" })
    if (kind === "abandoned") return yield* halt(life, { _tag: "Abandoned", error: text })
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
      Effect.suspend(() => (life.halt ? Effect.interrupt : engine.sleep(name, durationMs))).pipe(
        Effect.catchTag("EngineSignal", (signal) => halt(life, signal)),
      ),
    handOverIfLong: Effect.suspend(() =>
      life.recorder.continuations() >= stepsBeforeHandOver ? halt(life, { _tag: "HandedOver" }) : Effect.void,
    ),
  })
})

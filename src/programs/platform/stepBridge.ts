/** The one bridge between Effect steps and the engine, for one life of one instance. */
import type * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { RunLog, type StepEnd, type StepKey } from "../../services/platform/RunLog.ts"
import { type EngineSignal, StepEngine, type StepFailed } from "../../services/platform/StepEngine.ts"
import { defaultRetry, defaultTimeout, Skipped, type StepPlan, Steps } from "../../services/platform/Steps.ts"
import { fromJsonText, type Payload } from "../../services/platform/Workflow.ts"
import { retryDelaysMs } from "./retryBudget.ts"
import { attemptFailed, attemptWork, outcome, readOutcome } from "./stepAttempt.ts"

/** Why the body must stop. No step runs after one, so a body that catches everything still cannot go on. */
export type Halt =
  | EngineSignal
  | { readonly _tag: "Superseded" | "HandedOver" }
  | { readonly _tag: "Abandoned"; readonly error: string }

export interface Life {
  halt: Halt | undefined
  /** Set while the clean-up runs. */
  failure: string | undefined
  /** Steps whose end has yet to be recorded. */
  ended: ReadonlyArray<StepEnd>
  recordedAsRunning: boolean
  stepsTaken: number
  readonly occurrences: Map<string, number>
}

export const newLife = (): Life => ({
  halt: undefined,
  failure: undefined,
  ended: [],
  recordedAsRunning: false,
  stepsTaken: 0,
  occurrences: new Map(),
})

// A hundredth of the limit on steps, which leaves each step ten thousand subrequests.
const stepsBeforeHandOver = 100

// Lets the bridge's timeout, which can interrupt the work and say so, come before the engine's.
const engineTimeoutMarginMs = 10_000

export const settingsFor = (plan: Pick<StepPlan<unknown, unknown>, "retry" | "timeout">) =>
  Effect.map(retryDelaysMs(plan.retry ?? defaultRetry), (delays) => ({
    retryDelaysMs: delays,
    timeoutMs: Duration.toMillis(plan.timeout ?? defaultTimeout) + engineTimeoutMarginMs,
  }))

const halt = (life: Life, reason: Halt): Effect.Effect<never> =>
  Effect.suspend(() => {
    life.halt ??= reason
    return Effect.interrupt
  })

const nextKey = (life: Life, { name, continues }: StepPlan<unknown, unknown>): StepKey => {
  const occurrence = (life.occurrences.get(name) ?? 0) + (continues ? 0 : 1)
  life.occurrences.set(name, occurrence)
  return { name, occurrence }
}

/** First run and replay both come through here, with the same text. */
const resume = <A, Expected>(life: Life, plan: StepPlan<A, Expected>, key: StepKey, stored: string) => {
  const { kind, text } = readOutcome(stored)
  if (kind === "superseded") return halt(life, { _tag: "Superseded" })
  if (kind === "abandoned") return halt(life, { _tag: "Abandoned", error: text })

  const repeatable = plan.repeatable === true || life.failure !== undefined
  life.ended = [...life.ended, { ...key, status: "complete", outcome: repeatable ? undefined : stored }]
  const what = `The outcome of the step "${plan.name}"`
  if (kind === "skipped") return Effect.fail(new Skipped({ reason: text }))
  if (kind === "error" && plan.errors) return Effect.flip(fromJsonText(plan.errors, text, what))
  return plan.result ? fromJsonText(plan.result, text, what) : Effect.succeed(undefined as A)
}

export const makeSteps = Effect.fnUntraced(function* (instance: Payload, life: Life) {
  const engine = yield* StepEngine
  const log = yield* RunLog
  // Whoever implements a Workflow is asked for every service that its steps need.
  const services = (yield* Effect.context<never>()) as Context.Context<unknown>

  const run = Effect.fnUntraced(function* <A, Expected>(
    plan: StepPlan<A, Expected>,
    work: Effect.Effect<unknown, unknown, unknown>,
  ): Effect.fn.Return<A, Expected | Skipped | StepFailed> {
    if (life.halt) return yield* Effect.interrupt
    const key = nextKey(life, plan)
    const position = ++life.stepsTaken
    const { ended, failure } = life

    const attempt = Effect.gen(function* () {
      const unchanged = life.recordedAsRunning && plan.wakeAt === undefined && failure === undefined
      const status = unchanged ? undefined : { wakeAt: plan.wakeAt, error: failure }
      const started = yield* log.startStep(instance, { ...key, position, ended, run: status })
      if (started === undefined) return outcome("superseded")
      life.recordedAsRunning = plan.wakeAt === undefined
      if (started.runError !== undefined && failure === undefined) return outcome("abandoned", started.runError)
      return started.outcome ?? (yield* attemptWork(plan, work, started))
    }).pipe(
      Effect.withSpan(plan.name, undefined, { captureStackTrace: false }),
      Effect.catchCause((cause) => Effect.fail(attemptFailed(cause))),
      Effect.setContext(services),
    )

    const stored = yield* engine.do(plan.name, yield* settingsFor(plan), attempt).pipe(
      Effect.catchTag("EngineSignal", (signal) => halt(life, signal)),
      Effect.tapError(({ reason }) =>
        Effect.sync(() => (life.ended = [...life.ended, { ...key, status: "failed", error: reason }])),
      ),
    )
    life.ended = life.ended.filter((step) => !ended.includes(step))
    return yield* resume(life, plan, key, stored)
  })

  return Steps.of({
    run,
    sleep: (name, durationMs) =>
      Effect.suspend(() => (life.halt ? Effect.interrupt : engine.sleep(name, durationMs))).pipe(
        Effect.catchTag("EngineSignal", (signal) => halt(life, signal)),
      ),
    handOverIfLong: Effect.suspend(() =>
      life.stepsTaken >= stepsBeforeHandOver ? halt(life, { _tag: "HandedOver" }) : Effect.void,
    ),
  })
})

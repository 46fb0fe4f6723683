/**
 * Decides when one life of an instance writes its steps to D1. A write at the start of an attempt fences off earlier
 * attempts and finds what they left. A first attempt has none before it, so in a run that is brisk that write waits,
 * and most such runs write only their first step and their end.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Attempt, RunLog, type StepEnd, type StepRecord } from "../../services/platform/RunLog.ts"
import { StepEngine } from "../../services/platform/StepEngine.ts"
import type { StepPlan } from "../../services/platform/Steps.ts"
import type { StorageError } from "../../services/platform/StorageError.ts"
import type { Payload } from "../../services/platform/Workflow.ts"
import { outcome, readOutcome } from "./stepAttempt.ts"

export interface RecordedStep {
  /** Gives the outcome of `work`, or one that makes it needless. */
  attempt<E, R>(work: (attempt: Attempt) => Effect.Effect<string, E, R>): Effect.Effect<string, E | StorageError, R>
  complete(stored: string): void
  fail(error: string): void
}

export interface Recorder {
  /** Steps that continued another: the only kind of which a successor has fewer to take. */
  continuations(): number
  unrecorded(): ReadonlyArray<StepEnd>
  /** `failure` is set for the steps of a clean-up. */
  next(plan: StepPlan<unknown, unknown>, failure: string | undefined): RecordedStep
  /** An expected error that the body did not handle is its step's failure. */
  blameLastStep(error: string): void
}

// Together these bound what a replay, which cannot tell whether a write waited, has to write again.
const maxDeferredPosition = 12
const maxDeferredLength = 64 * 1024

const maxRecordAgeMs = 1000

interface State {
  readonly occurrences: Map<string, number>
  position: number
  continuations: number
  outcomeLength: number
  ended: ReadonlyArray<StepEnd>
  /** This life began the run, so no step has a past. */
  pristine: boolean
  /** When this life last recorded the run as running. */
  recordedAt: number
}

interface Services {
  readonly instance: Payload
  readonly log: RunLog["Service"]
  readonly moment: Effect.Effect<void>
  readonly now: () => number
}

const nextStep = (
  { instance, log, moment, now }: Services,
  state: State,
  plan: StepPlan<unknown, unknown>,
  failure: string | undefined,
): RecordedStep => {
  const { name, wakeAt } = plan
  const occurrence = (state.occurrences.get(name) ?? 0) + (plan.continues ? 0 : 1)
  state.occurrences.set(name, occurrence)
  const position = ++state.position
  if (plan.continues) state.continuations++
  const { ended } = state
  const kept = plan.repeatable !== true && failure === undefined
  const mayWait = kept && position <= maxDeferredPosition && state.outcomeLength <= maxDeferredLength
  let step: StepRecord = { name, occurrence, position, startedAt: now() }
  let attempts = 0

  const forgetEnded = (): void => void (state.ended = state.ended.filter((end) => !ended.includes(end)))
  const end = (how: Pick<StepEnd, "status" | "outcome" | "error">): void =>
    void (state.ended = [...state.ended, { ...step, ...how, endedAt: now() }])

  return {
    attempt: Effect.fnUntraced(function* (work) {
      step = { ...step, startedAt: now() }
      if (++attempts === 1 && mayWait && state.pristine && now() - state.recordedAt < maxRecordAgeMs) {
        const deferred = log.deferStep(instance, { ...step, ended })
        yield* Effect.forkChild(Effect.andThen(moment, Effect.ignore(deferred.record)), { startImmediately: true })
        return yield* work(deferred)
      }

      const running = state.recordedAt > -Infinity && wakeAt === undefined && failure === undefined
      const started = yield* log.startStep(instance, {
        ...step,
        ended,
        run: running ? undefined : { wakeAt, error: failure },
      })
      if (started === undefined) return outcome("superseded")
      forgetEnded()
      state.recordedAt = wakeAt === undefined ? now() : -Infinity
      if (position === 1 && attempts === 1) state.pristine = started.isFirst && instance.attempt === 1
      if (started.runError !== undefined && failure === undefined) return outcome("abandoned", started.runError)
      return started.outcome ?? (yield* work(started))
    }),
    complete: (stored) => {
      if (!mayWait) forgetEnded()
      state.outcomeLength += stored.length
      end({ status: "complete", outcome: kept ? stored : undefined })
    },
    fail: (error) => end({ status: "failed", error }),
  }
}

export const makeRecorder = Effect.fnUntraced(function* (
  instance: Payload,
): Effect.fn.Return<Recorder, never, RunLog | StepEngine> {
  const clock = yield* Clock.Clock
  const { moment } = yield* StepEngine
  const services = { instance, log: yield* RunLog, moment, now: () => clock.currentTimeMillisUnsafe() }
  const state: State = {
    occurrences: new Map(),
    position: 0,
    continuations: 0,
    outcomeLength: 0,
    ended: [],
    pristine: false,
    recordedAt: -Infinity,
  }
  return {
    continuations: () => state.continuations,
    unrecorded: () => state.ended,
    next: (plan, failure) => nextStep(services, state, plan, failure),
    blameLastStep: (error) => {
      const last = state.ended.at(-1)
      if (last?.outcome === undefined || readOutcome(last.outcome).kind !== "error") return
      state.ended = state.ended.with(-1, { ...last, status: "failed", error })
    },
  }
})

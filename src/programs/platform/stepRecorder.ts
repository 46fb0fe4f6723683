/**
 * Decides when step progress is written to D1, between one start or replay of an instance and the next.
 *
 * An attempt normally begins with a write, which cuts off earlier attempts and reads the cursor that they saved. A first
 * attempt has nothing to cut off or read, so that write is deferred until the step fails, writes or runs long. Most
 * short runs therefore record only their first step and their end.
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
  /** Runs `work`, unless an earlier instance has finished the step or the run is over. */
  attempt<E, R>(work: (attempt: Attempt) => Effect.Effect<string, E, R>): Effect.Effect<string, E | StorageError, R>
  complete(stored: string): void
  fail(error: string): void
}

export interface Recorder {
  /** Counts further chunks and waits of a step. A successor skips only these, so only they justify a hand-over. */
  continuations(): number
  unrecorded(): ReadonlyArray<StepEnd>
  /** `failure` is set for the steps of a clean-up. */
  next(plan: StepPlan<unknown, unknown>, failure: string | undefined): RecordedStep
  /** Marks the last step as failed if it raised a declared error that the body did not catch. */
  failLastStep(error: string): void
}

// A replay cannot tell which writes were deferred, and repeats all that may have been. These keep that batch small.
const maxDeferredPosition = 12
const maxDeferredLength = 64 * 1024

// Nothing is deferred once the last write is this old, which bounds the work that a lost instance has to repeat.
const maxRecordAgeMs = 1000

interface State {
  readonly occurrences: Map<string, number>
  position: number
  continuations: number
  outcomeLength: number
  /** Steps whose end may not be in D1 yet. */
  ended: ReadonlyArray<StepEnd>
  /** The latest step ended with one of its declared errors. */
  lastRefused: boolean
  /** This execution began the run, so none of its steps has been attempted before. */
  isFirstExecution: boolean
  /** When this execution last recorded the run as running. */
  recordedAt: number
}

interface Services {
  readonly instance: Payload
  readonly log: RunLog["Service"]
  readonly recordingDelay: Effect.Effect<void>
  readonly now: () => number
}

const nextStep = (
  { instance, log, recordingDelay, now }: Services,
  state: State,
  plan: StepPlan<unknown, unknown>,
  failure: string | undefined,
): RecordedStep => {
  const { name, wakeAt } = plan
  const occurrence = (state.occurrences.get(name) ?? 0) + (plan.continues ? 0 : 1)
  state.occurrences.set(name, occurrence)
  const position = ++state.position
  if (plan.continues) state.continuations++
  state.lastRefused = false
  const { ended } = state
  const keepsOutcome = plan.repeatable !== true && failure === undefined
  const mayDefer = keepsOutcome && position <= maxDeferredPosition && state.outcomeLength <= maxDeferredLength
  let step: StepRecord = { name, occurrence, position, startedAt: now() }
  let attempts = 0

  const forgetEnded = (): void => void (state.ended = state.ended.filter((end) => !ended.includes(end)))
  const end = (how: Pick<StepEnd, "status" | "outcome" | "error">): void =>
    void (state.ended = [...state.ended, { ...step, ...how, endedAt: now() }])

  return {
    attempt: Effect.fnUntraced(function* (work) {
      step = { ...step, startedAt: now() }
      if (++attempts === 1 && mayDefer && state.isFirstExecution && now() - state.recordedAt < maxRecordAgeMs) {
        const deferred = log.deferStep(instance, { ...step, ended })
        yield* Effect.forkChild(Effect.andThen(recordingDelay, Effect.ignore(deferred.record)), {
          startImmediately: true,
        })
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
      if (position === 1 && attempts === 1) state.isFirstExecution = started.isFirst && instance.attempt === 1
      if (started.runError !== undefined && failure === undefined) return outcome("abandoned", started.runError)
      return started.outcome ?? (yield* work(started))
    }),
    complete: (stored) => {
      if (!mayDefer) forgetEnded()
      state.outcomeLength += stored.length
      state.lastRefused = readOutcome(stored).kind === "error"
      end({ status: "complete", outcome: keepsOutcome ? stored : undefined })
    },
    fail: (error) => end({ status: "failed", error }),
  }
}

export const makeRecorder = Effect.fnUntraced(function* (
  instance: Payload,
): Effect.fn.Return<Recorder, never, RunLog | StepEngine> {
  const clock = yield* Clock.Clock
  const { recordingDelay } = yield* StepEngine
  const services = { instance, log: yield* RunLog, recordingDelay, now: () => clock.currentTimeMillisUnsafe() }
  const state: State = {
    occurrences: new Map(),
    position: 0,
    continuations: 0,
    outcomeLength: 0,
    ended: [],
    lastRefused: false,
    isFirstExecution: false,
    recordedAt: -Infinity,
  }
  return {
    continuations: () => state.continuations,
    unrecorded: () => state.ended,
    next: (plan, failure) => nextStep(services, state, plan, failure),
    failLastStep: (error) => {
      const last = state.ended.at(-1)
      if (last === undefined || !state.lastRefused) return
      state.ended = state.ended.with(-1, { ...last, status: "failed", error })
    },
  }
})

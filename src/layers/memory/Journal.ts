/** The engine's side of one instance: what it remembers between executions of the body, and how it runs steps against that. */
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Result from "effect/Result"
import type * as Scope from "effect/Scope"
import { workflows as limits } from "../../services/platform/Limits.ts"
import {
  AttemptFailed,
  EngineSignal,
  recordingDelayMs,
  StepEngine,
  StepFailed,
  type StepSettings,
} from "../../services/platform/StepEngine.ts"
import type { Invocation } from "./Seam.ts"

/** Plain JSON, so that it can be kept as a fixture. */
export interface Journal {
  /** By name and occurrence. */
  readonly steps: Record<string, { attempts: number; value?: string; error?: string }>
  /** When each sleep ends, by name, duration and occurrence. */
  readonly sleeps: Record<string, number>
}

/** The signal that ends this execution of the body and asks for a replay. */
export const hibernation = new Error("The instance hibernates.")

export interface Host {
  readonly invocation: Invocation
  /** Where an attempt lives on after its timeout. */
  readonly scope: Scope.Scope
  readonly clock: Clock.Clock
  readonly replaysEveryStep: () => boolean
  wait(kind: "retry" | "sleep", until: number): Effect.Effect<void>
}

const signal = (cause: unknown): Effect.Effect<never, EngineSignal> => Effect.fail(new EngineSignal({ cause }))

const brokenLimit = (
  journal: Journal,
  name: string,
  settings: StepSettings,
  stepsTaken: number,
): string | undefined => {
  if (stepsTaken > limits.maxSteps) return `The limit of ${limits.maxSteps} steps has been reached.`
  if (name.length > limits.maxStepNameLength) return "A step's name is too long."
  if (settings.timeoutMs > limits.maxTimeoutMs) return "A step's timeout may be 30 minutes at most."
  const stateBytes =
    stepsTaken % 100 === 0 && Object.values(journal.steps).reduce((sum, step) => sum + (step.value?.length ?? 0), 0)
  return Number(stateBytes) > limits.maxStateBytes ? "The instance has exceeded its storage limit." : undefined
}

/** As on Cloudflare, the timeout ends the wait for an attempt and not the attempt. */
const attemptOnce = (host: Host, settings: StepSettings, attempt: Effect.Effect<string, AttemptFailed>) =>
  Effect.sync(() => (host.invocation.databaseRoundTrips = 0)).pipe(
    Effect.andThen(Effect.forkIn(attempt, host.scope, { startImmediately: true })),
    Effect.flatMap(Fiber.join),
    Effect.timeoutOrElse({
      duration: settings.timeoutMs,
      orElse: () =>
        new AttemptFailed({ message: `Execution timed out after ${settings.timeoutMs}ms`, retryable: true }),
    }),
    Effect.filterOrFail(
      (value) => Buffer.byteLength(value) <= limits.maxResultBytes,
      () => new AttemptFailed({ message: "The output is too large. Maximum allowed size is 1MiB.", retryable: false }),
    ),
    Effect.result,
    Effect.provideService(Clock.Clock, host.clock),
  )

export const makeStepEngine = (journal: Journal, host: Host): StepEngine["Service"] => {
  const occurrences = new Map<string, number>()
  const keyOf = (name: string): string => {
    occurrences.set(name, (occurrences.get(name) ?? 0) + 1)
    return `${name} #${occurrences.get(name)}`
  }
  let stepsTaken = 0

  return StepEngine.of({
    do: Effect.fnUntraced(function* (name, settings, attempt) {
      if (host.invocation.crashed) return yield* signal(hibernation)
      const broken = brokenLimit(journal, name, settings, ++stepsTaken)
      if (broken) return yield* signal(new Error(broken))

      const entry = (journal.steps[keyOf(name)] ??= { attempts: 0 })
      while (entry.value === undefined && entry.error === undefined) {
        entry.attempts++
        const result = yield* attemptOnce(host, settings, attempt)
        if (host.invocation.crashed) return yield* signal(hibernation)

        const delayMs = settings.retryDelaysMs[entry.attempts - 1]
        if (Result.isSuccess(result)) entry.value = result.success
        // Cloudflare does not journal a failure that is not retryable, so a replay runs that step again.
        else if (!result.failure.retryable) return yield* new StepFailed({ step: name, reason: result.failure.message })
        else if (delayMs === undefined) entry.error = result.failure.message
        else yield* host.wait("retry", host.clock.currentTimeMillisUnsafe() + delayMs)
        if (host.replaysEveryStep()) return yield* signal(hibernation)
      }
      return entry.value ?? (yield* new StepFailed({ step: name, reason: entry.error ?? "" }))
    }),
    recordingDelay: host.clock.sleep(Duration.millis(recordingDelayMs)),
    sleep: Effect.fnUntraced(function* (name, durationMs) {
      if (durationMs > limits.maxSleepMs) return yield* signal(new Error("A sleep may last 365 days at most."))
      const now = host.clock.currentTimeMillisUnsafe()
      const until = (journal.sleeps[keyOf(`${name} for ${durationMs} ms`)] ??= now + durationMs)
      if (until <= now) return
      yield* host.wait("sleep", until)
      if (host.replaysEveryStep()) return yield* signal(hibernation)
    }),
  })
}

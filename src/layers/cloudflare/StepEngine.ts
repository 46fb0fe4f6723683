import type { WorkflowStep, WorkflowStepConfig } from "cloudflare:workers"
import { NonRetryableError } from "cloudflare:workflows"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import {
  EngineSignal,
  recordingDelayMs,
  StepEngine,
  StepFailed,
  type StepSettings,
} from "../../services/platform/StepEngine.ts"

const failurePrefix = "The attempt failed: "

const toConfig = ({ timeoutMs, retryDelaysMs: delays }: StepSettings): WorkflowStepConfig => {
  const [first = 0] = delays
  return {
    timeout: timeoutMs,
    retries: delays.every((delay, index) => delay === first * 2 ** index)
      ? { limit: delays.length, delay: first, backoff: "exponential" }
      : { limit: delays.length, delay: ({ ctx }) => delays[ctx.attempt - 1] ?? 0, backoff: "constant" },
  }
}

/**
 * The engine keeps only an error's message, so a step's own failure is recognised by its prefix. Any error but that or a
 * timeout is the engine pausing or ending the instance.
 */
const classify = (step: string, cause: unknown): StepFailed | EngineSignal => {
  const message = cause instanceof Error ? cause.message : ""
  const start = message.indexOf(failurePrefix)
  if (start >= 0) return new StepFailed({ step, reason: message.slice(start + failurePrefix.length) })
  return message.includes("Execution timed out")
    ? new StepFailed({ step, reason: message })
    : new EngineSignal({ cause })
}

export const makeStepEngine = (step: WorkflowStep): StepEngine["Service"] =>
  StepEngine.of({
    do: (name, settings, attempt) =>
      Effect.tryPromise({
        try: () =>
          step.do(name, toConfig(settings), async () => {
            const result = await Effect.runPromise(Effect.result(attempt))
            if (Result.isSuccess(result)) return result.success
            const message = failurePrefix + result.failure.message
            throw result.failure.retryable ? new Error(message) : new NonRetryableError(message)
          }),
        catch: (cause) => classify(name, cause),
      }),
    recordingDelay: Effect.sleep(recordingDelayMs),
    sleep: (name, durationMs) =>
      Effect.tryPromise({ try: () => step.sleep(name, durationMs), catch: (cause) => new EngineSignal({ cause }) }),
  })

/** One attempt at a step: what the engine calls, and repeats until it gives an outcome to journal. */
import * as Cause from "effect/Cause"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { messageOf } from "../../lib/platform/ErrorMessage.ts"
import type { Attempt } from "../../services/platform/RunLog.ts"
import { AttemptFailed } from "../../services/platform/StepEngine.ts"
import { CurrentRun, defaultTimeout, Skipped, type StepPlan } from "../../services/platform/Steps.ts"
import { toJsonText } from "../../services/platform/Workflow.ts"

/**
 * `result` and `error` carry JSON; `skipped` and `abandoned` (the run has already failed) a sentence; `superseded`
 * (the run has ended or has a newer instance) nothing.
 */
export type OutcomeKind = "result" | "error" | "skipped" | "abandoned" | "superseded"

/** Journals and the table `run_steps` hold this form, and later releases must go on reading it. */
export const outcome = (kind: OutcomeKind, text = ""): string => `${kind} ${text}`

export const readOutcome = (stored: string): { kind: OutcomeKind; text: string } => {
  const space = stored.indexOf(" ")
  return { kind: stored.slice(0, space) as OutcomeKind, text: stored.slice(space + 1) }
}

const maxMessageLength = 2000

/** A sentence for the person who reads the run's record. */
export const explain = (error: unknown): string => messageOf(error).slice(0, maxMessageLength)

export const attemptFailed = (cause: Cause.Cause<unknown>): AttemptFailed =>
  new AttemptFailed({ message: explain(Cause.squash(cause)), retryable: !Cause.hasDies(cause) })

const expectedOutcome = <Expected>(
  plan: StepPlan<unknown, Expected>,
  error: unknown,
): Effect.Effect<string, unknown> => {
  if (error instanceof Skipped) return Effect.succeed(outcome("skipped", error.reason))
  if (plan.errors === undefined || !Schema.is(plan.errors)(error)) return Effect.fail(error)
  return Effect.map(toJsonText(plan.errors, error, "Its error"), (text) => outcome("error", text))
}

export const attemptWork = <R>(
  plan: StepPlan<unknown, unknown>,
  work: Effect.Effect<unknown, unknown, R>,
  started: Attempt,
) => {
  const timeout = Duration.fromInputUnsafe(plan.timeout ?? defaultTimeout)
  return work.pipe(
    Effect.scoped,
    Effect.provideService(CurrentRun, started.run),
    Effect.matchEffect({
      onFailure: (error) => expectedOutcome(plan, error),
      onSuccess: (value) =>
        plan.result
          ? Effect.map(toJsonText(plan.result, value, "Its result"), (text) => outcome("result", text))
          : Effect.succeed(outcome("result")),
    }),
    // The engine's own timeout only stops waiting. This one also stops the work.
    Effect.timeoutOrElse({
      duration: timeout,
      orElse: () => Effect.fail(new Cause.TimeoutError(`It took longer than ${Duration.format(timeout)}.`)),
    }),
    Effect.tapCause((cause) => Effect.ignore(started.noteFailure(explain(Cause.squash(cause))))),
    Effect.tapCause((cause) => (Cause.hasDies(cause) ? Effect.logError(cause) : Effect.void)),
  )
}

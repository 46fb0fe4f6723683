import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { type FailureAlert, FailureAlerts } from "../../services/platform/FailureAlerts.ts"
import { instanceId } from "../../services/platform/Instances.ts"
import { formatInstant } from "../../services/platform/Instant.ts"
import type { Duty } from "../../services/platform/Keeper.ts"
import { Outbox, type UnreportedFailure } from "../../services/platform/Outbox.ts"
import { nextRetryAt } from "./retryBudget.ts"

const alertsPerBatch = 6
/** The last attempt comes about 34 hours after the failure. */
const backoff = Schedule.exponential("1 minute").pipe(Schedule.upTo({ times: 11 }))

const alertFor = (failure: UnreportedFailure): FailureAlert => {
  const { runId, workflow, subject, step, failedAt } = failure
  return {
    id: instanceId(failure),
    event: "run.failed",
    text: `${workflow} failed${step === null ? "" : ` at the step "${step}"`}. For the cause: pawl site runs ${runId}`,
    run: { id: runId, workflow, subject, step, failedAt: formatInstant(failedAt) },
  }
}

const report = Effect.fnUntraced(function* (failure: UnreportedFailure) {
  const delivered = yield* (yield* FailureAlerts).send(alertFor(failure)).pipe(
    Effect.tapError(({ message }) => Effect.logWarning(message)),
    Effect.isSuccess,
  )
  yield* (yield* Outbox).noteAlert(failure, delivered ? undefined : yield* nextRetryAt(backoff, failure.alertAttempts))
})

/** Tells the webhook of each failed run, at least once. */
export const reportFailures = {
  name: "failures",
  every: "30 seconds",
  run: Effect.gen(function* () {
    const failures = yield* (yield* Outbox).unreported(alertsPerBatch)
    yield* Effect.forEach(failures, report, { concurrency: "unbounded", discard: true })
    return failures.length === alertsPerBatch ? (yield* Clock.currentTimeMillis) + 5000 : undefined
  }),
} satisfies Duty<Outbox | FailureAlerts>

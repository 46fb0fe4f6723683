import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { instanceId } from "../../services/platform/Instances.ts"
import { formatInstant } from "../../services/platform/Instant.ts"
import type { Duty } from "../../services/platform/Keeper.ts"
import { Outbox, type UnreportedFailure } from "../../services/platform/Outbox.ts"
import { FailureWebhook, Webhooks } from "../../services/platform/Webhooks.ts"
import { nextRetryAt } from "./retryBudget.ts"

const alertsPerBatch = 6
/** The last attempt comes about 34 hours after the failure. */
const backoff = Schedule.exponential("1 minute").pipe(Schedule.upTo({ times: 11 }))

/** Leaves out the run's params and error, which may quote a signed address or a draft. */
const alertFor = (failure: UnreportedFailure) => {
  const { runId, workflow, subject, step, failedAt } = failure
  const text = `${workflow} failed${step === null ? "" : ` at the step "${step}"`}. For the cause: pawl site runs ${runId}`
  const run = { id: runId, workflow, subject, step, failedAt: formatInstant(failedAt) }
  // Slack and its kind read `text`; Discord reads `content`.
  return { id: instanceId(failure), event: "run.failed", text, content: text, run }
}

const report = Effect.fnUntraced(function* (failure: UnreportedFailure) {
  const [outbox, webhook, alert] = [yield* Outbox, yield* FailureWebhook, alertFor(failure)]
  if (webhook === undefined) return yield* outbox.noteAlert(failure)
  const { status } = yield* (yield* Webhooks).post(webhook, alert.id, alert)
  if (status >= 200 && status < 300) return yield* outbox.noteAlert(failure)
  yield* Effect.logWarning(`The alert webhook ${status === 0 ? "could not be reached" : `answered ${status}`}.`)
  yield* outbox.noteAlert(failure, yield* nextRetryAt(backoff, failure.alertAttempts))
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
} satisfies Duty<Outbox | Webhooks>

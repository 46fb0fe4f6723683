/** The ledger's alarm reports what time has done and delivers alerts, in every mode. It never dispatches. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { minuteMs } from "../../../lib/cron/Cadence.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { LedgerStore, type QueuedAlert } from "../../../services/cron/LedgerStore.ts"
import type { Settings } from "../../../services/cron/Settings.ts"
import { Webhooks } from "../../../services/platform/Webhooks.ts"
import { discordMessage, slackMessage, webhookEvent } from "../../../lib/cron/views/AlertMessages.ts"
import { retryDelaysMs } from "../../platform/retryBudget.ts"
import type { Transact } from "./transactions.ts"
import { trimHistory } from "./dispatch.ts"

type Webhook = NonNullable<Settings["alerts"]>
type Batch = readonly [QueuedAlert, ...Array<QueuedAlert>]

const alertsPerAlarm = 40
const giveUpAfterMs = 3 * 24 * 60 * minuteMs
/** The webhook has read the alert and will never take it. Waiting would hold up those behind it. */
const rejections = [400, 413, 422]

/** After these, an alert is tried every quarter of an hour. */
const backoff = Schedule.exponential("5 seconds").pipe(Schedule.upTo({ times: 8 }))

const messageFor = ({ format }: Webhook, batch: Batch, origin: string | undefined): unknown => {
  if (format === "webhook") return webhookEvent(batch[0].alert, origin)
  const alerts = batch.map(({ alert }) => alert)
  return format === "slack" ? slackMessage(alerts, origin) : discordMessage(alerts, origin)
}

/** In order, so that "recovered" never overtakes its incident. Says whether the next may follow. */
const deliver = Effect.fnUntraced(function* (transact: Transact, webhook: Webhook, batch: Batch, origin?: string) {
  const [{ id, attempts, alert }] = batch
  const status = yield* (yield* Webhooks).post(webhook, id, messageFor(webhook, batch, origin))
  const now = yield* Clock.currentTimeMillis
  const isTaken = status >= 200 && status < 300
  const isOver = isTaken || (rejections.includes(status) && attempts >= 2) || now - alert.at > giveUpAfterMs
  if (!isTaken)
    yield* Effect.annotateLogs(Effect.logError("An alert was not delivered"), { id, status, dropped: isOver })
  const delayMs = (yield* retryDelaysMs(backoff))[attempts] ?? 15 * minuteMs
  yield* transact(({ changes }) =>
    Effect.sync(() => {
      if (isOver) changes.deliveredAlerts.push(...batch.map((each) => each.id))
      else changes.alerts.push({ id, alert, attempts: attempts + 1, dueAt: now + delayMs })
    }),
  )
  return isOver
})

export const ringAlarm = Effect.fn("alarm")(function* (transact: Transact) {
  const { alerts: webhook, publicUrl } = (yield* Catalog).settings
  const store = yield* LedgerStore
  const { queued, origin, now } = yield* transact(
    Effect.fnUntraced(function* (tx) {
      tx.alarmRang()
      yield* trimHistory(tx, tx.reviewAll())
      const queued = webhook ? yield* store.alerts(alertsPerAlarm) : []
      // In case this invocation dies while it delivers: once an alarm is set, Cloudflare does not retry the last.
      if (queued[0]) tx.wakeBy(Math.max(queued[0].dueAt, tx.now + minuteMs))
      return { queued, origin: publicUrl ?? tx.summary().origin, now: tx.now }
    }),
  )
  const [first, ...rest] = queued
  if (webhook === undefined || first === undefined) return
  const batches: Array<Batch> = webhook.format === "webhook" ? queued.map((each) => [each]) : [[first, ...rest]]
  for (const batch of batches) {
    if (batch[0].dueAt > now || !(yield* deliver(transact, webhook, batch, origin))) break
  }
  yield* transact((tx) =>
    Effect.map(store.alerts(1), ([next]) => next && tx.wakeBy(Math.max(next.dueAt, tx.now + 1000))),
  )
})

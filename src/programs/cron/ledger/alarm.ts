/** The ledger's alarm reports what time has done and delivers alerts, in every mode. It never dispatches. */
import * as Clock from "effect/Clock"
import * as Mac from "effect/crypto/Mac"
import * as Effect from "effect/Effect"
import * as Base64 from "effect/encoding/Base64"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import { minuteMs } from "../../../lib/cron/Cadence.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { LedgerStore, type QueuedAlert } from "../../../services/cron/LedgerStore.ts"
import { Peers } from "../../../services/cron/Peers.ts"
import type { Settings } from "../../../services/cron/Settings.ts"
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

const sign = Effect.fnUntraced(function* (key: Redacted.Redacted<Uint8Array>, content: string) {
  const tag = yield* (yield* Mac.Mac).sign(
    yield* Mac.key(Mac.hmacSha256, Redacted.value(key)),
    new TextEncoder().encode(content),
  )
  return `v1,${Base64.encode(tag)}`
}, Effect.orDie)

/** The reply's status, or 0 if there was none. */
const post = Effect.fn("alert")(function* ({ url, format, key }: Webhook, batch: Batch, origin: string | undefined) {
  const alerts = batch.map(({ alert }) => alert)
  const message = format === "slack" ? slackMessage : discordMessage
  const body = JSON.stringify(format === "webhook" ? webhookEvent(batch[0].alert, origin) : message(alerts, origin))
  const [id, timestamp] = [batch[0].id, String(Math.floor((yield* Clock.currentTimeMillis) / 1000))]
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    ...(key && { "webhook-signature": yield* sign(key, `${id}.${timestamp}.${body}`) }),
  }
  return yield* (yield* Peers)
    .send({ url: Redacted.value(url), method: "POST", headers, body })
    .pipe(Effect.timeout("15 seconds"), Effect.match({ onSuccess: ({ status }) => status, onFailure: () => 0 }))
})

/** In order, so that "recovered" never overtakes its incident. Says whether the next may follow. */
const deliver = Effect.fnUntraced(function* (transact: Transact, webhook: Webhook, batch: Batch, origin?: string) {
  const status = yield* post(webhook, batch, origin)
  const [{ id, attempts, alert }] = batch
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

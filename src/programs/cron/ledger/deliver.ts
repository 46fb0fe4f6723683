/** Posts the alerts in one receiver's queue, in order, so that "recovered" never overtakes its incident. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import {
  discordMessage,
  type Message,
  pagerDutyEvent,
  slackMessage,
  webhookEvent,
} from "../../../lib/cron/views/AlertMessages.ts"
import { dayMs, minuteMs } from "../../../lib/platform/Durations.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import type { QueuedAlert } from "../../../services/cron/LedgerStore.ts"
import type { AlertReceiver } from "../../../services/cron/Settings.ts"
import { type Webhook, Webhooks } from "../../../services/platform/Webhooks.ts"
import { retryDelaysMs } from "../../platform/retryBudget.ts"
import type { Transact } from "./transact.ts"

export type Batch = readonly [QueuedAlert, ...Array<QueuedAlert>]

const giveUpAfterMs = 3 * dayMs
/** The receiver has read the alert and will never take it. Waiting would hold up those behind it. */
const rejections = [400, 413, 422]

/** After these, an alert is tried every quarter of an hour. */
const backoff = Schedule.exponential("5 seconds").pipe(Schedule.upTo({ times: 8 }))

/**
 * Slack takes a post a second, and PagerDuty 120 a minute for each key. Discord states no rate, and answers 429 past it.
 * `gone` is how each says that a webhook has been deleted, after which Discord penalises further calls.
 */
export const vendors: Record<AlertReceiver["type"], { alertsPerPost: number; gapMs: number; gone: Array<number> }> = {
  webhook: { alertsPerPost: 1, gapMs: 0, gone: [] },
  slack: { alertsPerPost: 40, gapMs: 1000, gone: [404, 410] },
  discord: { alertsPerPost: 40, gapMs: 1000, gone: [404] },
  pagerduty: { alertsPerPost: 1, gapMs: 500, gone: [] },
}

const hashOf = ({ url }: Webhook): number => Fnv1a.hash32(Redacted.value(url))

/** An alert that waited for a deleted webhook is due as soon as the receiver has another address. */
export const dueAtOf = (receiver: AlertReceiver, { dueAt, goneUrl }: QueuedAlert): number =>
  goneUrl === undefined || goneUrl === hashOf(receiver) ? dueAt : 0

/** Without `wait`, Discord answers 204 even for a message that it does not save. */
const addressOf = (receiver: AlertReceiver): Webhook => {
  if (receiver.type !== "discord") return receiver
  const url = new URL(Redacted.value(receiver.url))
  url.searchParams.set("wait", "true")
  return { url: Redacted.make(url.href) }
}

const messageFor = (
  receiver: AlertReceiver,
  batch: Batch,
  origin: string | undefined,
  { inFile }: Catalog["Service"],
): Message => {
  const [alerts, { alert }] = [batch.map((each) => each.alert), batch[0]]
  switch (receiver.type) {
    case "webhook":
      return { body: webhookEvent(alert, origin), count: 1 }
    case "slack":
      return slackMessage(alerts, origin)
    case "discord":
      return discordMessage(alerts, origin)
    case "pagerduty": {
      const event = pagerDutyEvent(alert, origin, alert.about ? undefined : inFile(alert.job)?.formerIds?.[0])
      return { body: { ...event, routing_key: Redacted.value(receiver.routingKey) }, count: 1 }
    }
  }
}

/** Makes one attempt, and takes what it settles off the queue. */
export const post = Effect.fnUntraced(function* (
  transact: Transact,
  receiver: AlertReceiver,
  batch: Batch,
  origin: string | undefined,
) {
  const [first] = batch
  const { id, attempts, alert } = first
  const { body, count } = messageFor(receiver, batch, origin, yield* Catalog)
  const { status, retryAt = 0 } = yield* (yield* Webhooks).post(addressOf(receiver), id, body)
  const now = yield* Clock.currentTimeMillis
  const isTaken = status >= 200 && status < 300
  const isRejected = rejections.includes(status) && attempts >= 2
  const hasLapsed = (each: QueuedAlert) => now - each.alert.at >= giveUpAfterMs
  const settled = isTaken || isRejected ? batch.slice(0, count) : batch.filter(hasLapsed)
  if (!isTaken) {
    const facts = { id, receiver: first.receiver, status, dropped: settled.length }
    yield* Effect.annotateLogs(Effect.logError("An alert was not delivered"), facts)
  }
  const delayMs = (yield* retryDelaysMs(backoff))[attempts] ?? 15 * minuteMs
  const retry = vendors[receiver.type].gone.includes(status)
    ? { dueAt: alert.at + giveUpAfterMs, goneUrl: hashOf(receiver) }
    : { dueAt: Math.max(now + delayMs, retryAt), goneUrl: undefined }
  yield* transact(({ changes }) =>
    Effect.sync(() => {
      changes.deliveredAlerts.push(...settled.map((each) => each.id))
      if (!settled.includes(first)) changes.alerts.push({ ...first, ...retry, attempts: attempts + 1 })
    }),
  )
})

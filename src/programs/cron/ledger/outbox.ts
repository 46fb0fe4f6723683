/** Sends on what a shard has queued: the root groups alerts and posts them, and the other shards pass theirs to it. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Semaphore from "effect/Semaphore"
import { type AppAlerts, gatherUntil, groupAlerts, outageEnded, outageEndsAt } from "../../../lib/cron/rules/Outages.ts"
import { discordMessage, slackMessage, webhookEvent } from "../../../lib/cron/views/AlertMessages.ts"
import { minuteMs } from "../../../lib/platform/Durations.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { Ledger, type LedgerInput } from "../../../services/cron/Ledger.ts"
import type { QueuedAlert } from "../../../services/cron/LedgerStore.ts"
import type { Settings } from "../../../services/cron/Settings.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { Webhooks } from "../../../services/platform/Webhooks.ts"
import { retryDelaysMs } from "../../platform/retryBudget.ts"
import type { Transact } from "./transact.ts"
import { Transaction } from "./Transaction.ts"

type Webhook = NonNullable<Settings["alerts"]>
type Batch = readonly [QueuedAlert, ...Array<QueuedAlert>]

const alertsPerMessage = 40
const alertsPerBatch = 200
const keptOutages = 10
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
const post = Effect.fnUntraced(function* (transact: Transact, webhook: Webhook, batch: Batch, origin?: string) {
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
      else changes.alerts.push({ ...batch[0], attempts: attempts + 1, dueAt: now + delayMs })
    }),
  )
  return isOver
})

const ungroupedByApp = (queued: ReadonlyArray<QueuedAlert>) =>
  Map.groupBy(
    queued.filter(({ alert, isGrouped }) => alert.app !== undefined && !isGrouped),
    ({ alert }) => alert.app ?? "",
  )

const alertingOf = (tx: Transaction, app: string): AppAlerts => tx.summary.alerting?.[app] ?? { told: [] }

/** Lets each app's outage absorb its alerts, and gives those that are left to send. */
const group = Effect.fnUntraced(function* (tx: Transaction, queued: ReadonlyArray<QueuedAlert>) {
  const outcomes = new Map<QueuedAlert, QueuedAlert | undefined>()
  for (const [app, own] of ungroupedByApp(queued)) {
    const jobs = [...new Set(own.map(({ alert }) => alert.job))]
    const before = new Set(yield* tx.shard.store.outageJobs(app, jobs))
    const members = new Set(before)
    const { state, sent } = groupAlerts(
      alertingOf(tx, app),
      own.map(({ alert }) => alert),
      members,
    )
    tx.amend({ alerting: { ...tx.summary.alerting, [app]: state } })
    for (const job of jobs)
      if (members.has(job) !== before.has(job)) tx.changes.outageJobs.push([app, job, members.has(job)])
    for (const [index, each] of own.entries()) {
      const alert = sent[index]
      const kept = alert && { ...each, alert, isGrouped: true }
      outcomes.set(each, kept)
      if (kept) tx.changes.alerts.push(kept)
      else tx.changes.deliveredAlerts.push(each.id)
    }
  }
  return queued.flatMap((each) => (outcomes.has(each) ? (outcomes.get(each) ?? []) : each))
})

/** Gives the time at which the next outage can end. */
const endOutages = (tx: Transaction): number => {
  for (const [app, state] of Object.entries(tx.summary.alerting ?? {})) {
    if (!state.outage || tx.now < outageEndsAt(state)) continue
    tx.alerts.push(outageEnded(app, state.outage, tx.now))
    tx.amend({
      alerting: { ...tx.summary.alerting, [app]: { told: state.told } },
      endedOutages: [...(tx.summary.endedOutages ?? []), { ...state.outage, app, until: tx.now }].slice(-keptOutages),
    })
  }
  return Math.min(...Object.values(tx.summary.alerting ?? {}).map(outageEndsAt))
}

const restUntil = (tx: Transaction, time: number): undefined => {
  tx.cache.outboxAt = time
  tx.wakeBy(time)
}

/** Each step gives false once there is nothing more to send now. */
const postSome = Effect.fnUntraced(function* (transact: Transact) {
  const { alerts: webhook, publicUrl } = (yield* Catalog).settings
  const next = yield* transact(
    Effect.fnUntraced(function* (tx) {
      const queued = yield* tx.shard.store.alerts(alertsPerBatch)
      if (queued[0] === undefined) return restUntil(tx, endOutages(tx))
      const holds = Array.from(ungroupedByApp(queued), ([app, own]) =>
        gatherUntil(
          alertingOf(tx, app),
          own.map(({ alert }) => alert),
        ),
      )
      const dueAt = Math.max(queued[0].dueAt, ...holds)
      if (dueAt > tx.now) return restUntil(tx, dueAt)
      const left = yield* group(tx, queued)
      // Alerts are grouped even so, so that a webhook that is set later hears of no outage job by job.
      if (webhook === undefined) tx.changes.deliveredAlerts.push(...left.map(({ id }) => id))
      return { left: left.slice(0, alertsPerMessage), origin: publicUrl ?? tx.summary.origin }
    }),
  )
  const [first, ...rest] = next?.left ?? []
  if (webhook === undefined || first === undefined) return next !== undefined
  const batches: Array<Batch> =
    webhook.format === "webhook" ? [first, ...rest].map((each) => [each]) : [[first, ...rest]]
  for (const batch of batches) if (!(yield* post(transact, webhook, batch, next?.origin))) break
  return true
})

const relaySome = Effect.fnUntraced(function* (transact: Transact) {
  const batch = yield* transact(
    Effect.fnUntraced(function* (tx) {
      const { name: shard, store } = tx.shard
      const alerts = yield* store.alerts(alertsPerBatch)
      const audit = yield* store.auditAfter(tx.summary.auditRelayed ?? 0, alertsPerBatch)
      return alerts.length + audit.length === 0 ? restUntil(tx, Infinity) : { shard, alerts, audit }
    }),
  )
  if (batch === undefined) return false
  yield* (yield* Ledger).call("relay", batch)
  yield* transact((tx) =>
    Effect.sync(() => {
      tx.changes.deliveredAlerts.push(...batch.alerts.map(({ id }) => id))
      if (batch.audit.length > 0) tx.amend({ auditRelayed: batch.audit.at(-1)!.id })
    }),
  )
  return true
})

export const takeRelayed = (tx: Transaction, { shard, alerts, audit }: LedgerInput<"relay">): Effect.Effect<void> =>
  Effect.sync(() => {
    tx.changes.alerts.push(...alerts)
    if (alerts.length > 0) restUntil(tx, tx.now)
    const fresh = audit.filter(({ id }) => id > (tx.summary.auditTaken?.[shard] ?? 0))
    tx.changes.audit.push(...fresh.map(({ id: _, ...record }) => record))
    if (fresh.length > 0) tx.amend({ auditTaken: { ...tx.summary.auditTaken, [shard]: fresh.at(-1)!.id } })
  })

/** Sends until nothing is due. It does nothing while an earlier run is still at work. */
export const makeOutbox = (transact: Transact, isRoot: boolean) => {
  const step: Effect.Effect<boolean, StorageError, Catalog | Ledger | Webhooks> = isRoot
    ? postSome(transact)
    : relaySome(transact)
  const sendAll = Effect.gen(function* () {
    while (yield* step) yield* Effect.yieldNow
  })
  return Semaphore.makeUnsafe(1).withPermitsIfAvailable(1)(sendAll)
}

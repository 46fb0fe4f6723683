/** Sends on what a shard has queued: the root groups alerts and routes them, and the other shards pass theirs to it. */
import { isReadonlyArrayNonEmpty } from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { type Alert, isForPagerOnly } from "../../../lib/cron/rules/Entry.ts"
import { type AppAlerts, gatherUntil, groupAlerts, outageEnded, outageEndsAt } from "../../../lib/cron/rules/Outages.ts"
import { minuteMs } from "../../../lib/platform/Durations.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { defaultReceiver } from "../../../services/cron/JobsFile.ts"
import { Ledger, type LedgerInput } from "../../../services/cron/Ledger.ts"
import type { QueuedAlert } from "../../../services/cron/LedgerStore.ts"
import type { AlertReceiver, Settings } from "../../../services/cron/Settings.ts"
import { Background } from "../../../services/platform/Background.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import type { Webhooks } from "../../../services/platform/Webhooks.ts"
import { dueAtOf, post, vendors } from "./deliver.ts"
import type { Transact } from "./transact.ts"
import type { Transaction } from "./Transaction.ts"

const alertsPerBatch = 200
const keptOutages = 10
/** Of an invocation's six connections, the rest are left for waking senders. */
const maxPosts = 4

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
      outcomes.set(each, alert && { ...each, alert, isGrouped: true })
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

/** An alert for a receiver that is not set up goes to the default one, so that a missing secret does not silence it. */
const receiversOf = (alert: Alert, receivers: Settings["receivers"]): Array<string> => {
  const named = alert.to ?? (alert.about === "trigger" ? [...receivers.keys()] : [defaultReceiver])
  return [...new Set(named.map((name) => (receivers.has(name) ? name : defaultReceiver)))].filter((name) =>
    isForPagerOnly(alert) ? receivers.get(name)?.type === "pagerduty" : receivers.has(name),
  )
}

/** Moves a batch of alerts into their receivers' queues, and names those. With none to move, says when to look again. */
const routeSome = Effect.fnUntraced(function* (tx: Transaction) {
  const { receivers } = tx.shard.catalog.settings
  const queued = yield* tx.shard.store.alerts(alertsPerBatch, [...receivers.keys()])
  if (queued.length === 0) return endOutages(tx)
  const holds = Array.from(ungroupedByApp(queued), ([app, own]) =>
    gatherUntil(
      alertingOf(tx, app),
      own.map(({ alert }) => alert),
    ),
  )
  if (Math.max(...holds) > tx.now) return Math.max(...holds)
  // Alerts are grouped even with no receiver, so that one that is set later hears of no outage job by job.
  const copies = (yield* group(tx, queued)).flatMap(({ id, alert, receiver: former }) =>
    receiversOf(former ? { ...alert, to: [former] } : alert, receivers).map((receiver): QueuedAlert => ({
      id: receiver === defaultReceiver ? id : `${id}_${receiver}`,
      alert,
      receiver,
      attempts: 0,
      dueAt: tx.now,
      isGrouped: true,
    })),
  )
  const kept = new Set(copies.map(({ id }) => id))
  tx.changes.alerts.push(...copies)
  tx.changes.deliveredAlerts.push(...queued.flatMap(({ id }) => (kept.has(id) ? [] : id)))
  return new Set(copies.map(({ receiver }) => receiver))
})

/** What the root keeps in memory of one receiver's queue. */
interface Queue {
  isSending: boolean
  /** When it is next to be looked at. While it is sending, that is in case the object dies. */
  dueAt: number
  lastPostAt: number
}

/** The root's step. Each receiver is served by itself, so one that is down or slow holds up no other. */
const makeRouter = (transact: Transact) => {
  const queues = new Map<string, Queue>()
  const posts = Semaphore.makeUnsafe(maxPosts)
  let routeAt = Infinity
  const queueOf = (name: string): Queue =>
    queues.get(name) ?? queues.set(name, { isSending: false, dueAt: 0, lastPostAt: -Infinity }).get(name)!
  const dueTimes = ({ shard }: Transaction) =>
    Array.from(shard.catalog.settings.receivers.keys(), (name) => queueOf(name).dueAt)

  /** Gives undefined, and ends the sending, once nothing in the queue is due. */
  const nextBatch = Effect.fnUntraced(function* (tx: Transaction, name: string, receiver: AlertReceiver, queue: Queue) {
    const { alertsPerPost, gapMs } = vendors[receiver.type]
    const batch = yield* tx.shard.store.alertsFor(name, alertsPerPost)
    const dueAt = batch[0] ? Math.max(dueAtOf(receiver, batch[0]), queue.lastPostAt + gapMs) : Infinity
    if (dueAt <= tx.now && isReadonlyArrayNonEmpty(batch)) {
      return { batch, origin: tx.shard.catalog.settings.publicUrl ?? tx.summary.origin }
    }
    Object.assign(queue, { isSending: false, dueAt })
    // A time that has passed means that new alerts wait to be routed.
    if (tx.cache.outboxAt > tx.now) restUntil(tx, Math.min(routeAt, ...dueTimes(tx)))
    return undefined
  })

  const sendDue = Effect.fnUntraced(function* (name: string, receiver: AlertReceiver, queue: Queue) {
    while (true) {
      const next = yield* transact((tx) => nextBatch(tx, name, receiver, queue))
      if (next === undefined) return
      yield* posts.withPermit(post(transact, receiver, next.batch, next.origin))
      queue.lastPostAt = yield* Clock.currentTimeMillis
    }
  })

  const startSending = Effect.fnUntraced(function* (routedTo: ReadonlySet<string | undefined>) {
    const now = yield* Clock.currentTimeMillis
    for (const [name, receiver] of (yield* Catalog).settings.receivers) {
      const queue = queueOf(name)
      if (queue.dueAt > now && !routedTo.has(name)) continue
      const { isSending } = queue
      Object.assign(queue, { isSending: true, dueAt: now + minuteMs })
      const stop = () => Effect.sync(() => void (queue.isSending = false))
      if (!isSending) yield* (yield* Background).run(Effect.onError(sendDue(name, receiver, queue), stop))
    }
  })

  return Effect.gen(function* () {
    const routedTo = yield* transact(
      Effect.fnUntraced(function* (tx) {
        const routed = yield* routeSome(tx)
        routeAt = typeof routed === "number" ? routed : tx.now + minuteMs
        if (typeof routed !== "number") return routed
        // The queues that are due are started below, and each then says when it is due again.
        return restUntil(
          tx,
          Math.min(routeAt, ...dueTimes(tx).map((time) => (time > tx.now ? time : tx.now + minuteMs))),
        )
      }),
    )
    yield* startSending(routedTo ?? new Set())
    return routedTo !== undefined
  })
}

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

/** Steps until one says that nothing is due. It does nothing while an earlier run is still at work. */
export const makeOutbox = (transact: Transact, isRoot: boolean) => {
  const step: Effect.Effect<boolean, StorageError, Background | Catalog | Ledger | Webhooks> = isRoot
    ? makeRouter(transact)
    : relaySome(transact)
  const sendAll = Effect.gen(function* () {
    while (yield* step) yield* Effect.yieldNow
  })
  return Semaphore.makeUnsafe(1).withPermitsIfAvailable(1)(sendAll)
}

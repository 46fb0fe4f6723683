/** Runs a shard's transactions one at a time. A fault drops all that is in memory, which may be ahead of storage. */
import { chunksOf } from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Semaphore from "effect/Semaphore"
import { type Alert, isForPagerOnly } from "../../../lib/cron/rules/Entry.ts"
import { isSendQueue, unlisted } from "../../../lib/cron/rules/JobIndex.ts"
import { outageEndsAt } from "../../../lib/cron/rules/Outages.ts"
import { leadMs, lookaheadMs, neverTicked } from "../../../lib/cron/rules/Timekeeping.ts"
import { rootShard } from "../../../lib/cron/Shards.ts"
import { minuteMs } from "../../../lib/platform/Durations.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import { Alarm, type Changes, LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { noteDeploy } from "./deploys.ts"
import { type Cache, rowOf, type Shard, Transaction } from "./Transaction.ts"

export type Transact = <A, R>(
  body: (tx: Transaction) => Effect.Effect<A, StorageError, R>,
) => Effect.Effect<A, StorageError, R>

/** Enough for the jobs of a busy second. A row takes about 3 KB. */
const cachedRows = 2000
/** A million jobs with the file's 1,500 runs each would fill their shards. */
const runtimeHistoryRuns = 100

const isEmpty = ({ summary, jobs, payloads, ...lists }: Changes): boolean =>
  summary === undefined && jobs.size + payloads.size === 0 && Object.values(lists).every((list) => list.length === 0)

const log = Effect.fnUntraced(function* ({ runs: ends }: Changes, alerts: ReadonlyArray<Alert>) {
  // One line for a group, since a thousand slots can end in the same second.
  for (let start = 0; start < ends.length; start += 100) {
    const group = ends.slice(start, start + 100).map(([job, { slot, outcome, scheduler, cause }]) => ({
      job,
      slot: formatInstant(slot),
      outcome,
      scheduler,
      cause,
    }))
    yield* Effect.annotateLogs(Effect.logInfo("Runs ended"), { runs: group })
  }
  for (const { job, kind, cause } of alerts.filter((alert) => !isForPagerOnly(alert)))
    yield* Effect.annotateLogs(Effect.logWarning("Alert"), { job, kind, cause })
})

/** Drops old runs, a tenth of the limit at a time, and raises the floor below which no slot is admitted. */
const trimHistory = Effect.fnUntraced(function* (tx: Transaction) {
  const { catalog, store } = tx.shard
  for (const id of tx.changes.jobs.keys()) {
    const row = tx.row(id)
    const kept = Math.min(catalog.settings.historyRuns, row?.definition ? runtimeHistoryRuns : Infinity)
    if (row === undefined || row.state.recordsSinceTrim < kept / 10) continue
    const dropped = yield* store.slotAtRank(id, kept + 1)
    const floor = Math.max(row.state.floor, dropped === undefined ? 0 : dropped + 1)
    const gaps = row.state.gaps.filter(({ through }) => through >= floor)
    tx.write(id, { ...row, state: { ...row.state, floor, gaps, recordsSinceTrim: 0 } })
    if (dropped !== undefined) tx.changes.trims.push([id, floor])
  }
})

/** With more, a full shard of jobs that all fail would pass an object's 10 GB. */
const keptTexts = { file: 100, runtime: 5 }

/** Drops the oldest outputs and reports, once twice as many have gathered as are kept. */
const trimTexts = (tx: Transaction): void => {
  for (const id of tx.changes.jobs.keys()) {
    const row = tx.row(id)
    const kept = row?.definition ? keptTexts.runtime : keptTexts.file
    if (row === undefined || (row.state.textsSinceTrim ?? 0) < kept) continue
    tx.write(id, { ...row, state: { ...row.state, textsSinceTrim: undefined } })
    tx.changes.textTrims.push([id, kept])
  }
}

const wakeForChanges = (tx: Transaction): void => {
  for (const row of tx.changes.jobs.values()) {
    const { app, queue, dueAt } = row?.index ?? unlisted
    if (dueAt === null) continue
    if (!isSendQueue(queue)) tx.wakeBy(dueAt)
    else tx.wakeBy(Math.max(dueAt - leadMs, tx.now + (tx.attendedApps.has(app ?? "") ? lookaheadMs : 0)))
  }
  if (tx.alerts.length > 0 || (!tx.shard.isRoot && tx.changes.audit.length > 0)) tx.wakeBy((tx.cache.outboxAt = tx.now))
}

export const openTransactions = Effect.fnUntraced(function* (name: string) {
  const store = yield* LedgerStore
  const shard: Shard = { name, isRoot: name === rootShard, catalog: yield* Catalog, store }
  const alarm = yield* Alarm
  const random = yield* SecureRandom
  const lock = yield* Semaphore.make(1)
  let loaded: Cache | undefined

  const ringBy = (cache: Cache, now: number, time: number) => {
    // An alarm that is long past has run out of retries.
    const { alarmAt = -Infinity } = cache
    return time < (alarmAt > now - 15 * minuteMs ? alarmAt : Infinity) ? alarm.set((cache.alarmAt = time)) : Effect.void
  }

  const commit = Effect.fnUntraced(function* (tx: Transaction) {
    const { cache, changes, now } = tx
    yield* trimHistory(tx)
    trimTexts(tx)
    for (const alert of tx.alerts) {
      changes.alerts.push({ id: `msg_${Hex.encode(yield* random.randomBytes(12))}`, alert, attempts: 0, dueAt: now })
    }
    wakeForChanges(tx)
    if (!isEmpty(changes)) {
      // No commit goes without an alarm, yet one that keeps failing must not ring it in a tight loop.
      yield* ringBy(cache, now, Math.max(tx.wakeAt, now + minuteMs))
      yield* store.commit(changes)
    }
    yield* ringBy(cache, now, tx.wakeAt)
  })

  const load = Effect.gen(function* () {
    const { summary = { timekeeping: neverTicked }, running, hasAlerts, lastAuditId } = yield* store.load
    const rows = yield* Effect.forEach(running, (stored) => rowOf(shard, stored))
    const claimed = new Map(rows.filter(({ job, state }) => job && state.claim).map((row) => [row.id, row]))
    const now = yield* Clock.currentTimeMillis
    const hasOutbox = hasAlerts || (!shard.isRoot && lastAuditId > (summary.auditRelayed ?? 0))
    const outboxAt = Math.min(hasOutbox ? now : Infinity, ...Object.values(summary.alerting ?? {}).map(outageEndsAt))
    const cache: Cache = { summary, rows: new Map(), claimed, outboxAt, alarmAt: yield* alarm.get }
    const tx = new Transaction(shard, cache, now)
    // The alarm that was to deliver them may have run out of retries.
    if (hasOutbox) tx.wakeBy(now + minuteMs)
    yield* noteDeploy(tx)
    yield* commit(tx)
    return cache
  })

  const run = Effect.fnUntraced(function* <A, R>(body: (tx: Transaction) => Effect.Effect<A, StorageError, R>) {
    const cache = loaded ?? (yield* load)
    loaded = undefined
    const tx = new Transaction(shard, cache, yield* Clock.currentTimeMillis)
    const known = cache.rows.size
    const result = yield* body(tx)
    yield* commit(tx)
    // A map keeps its keys in the order in which they were added.
    const excess = cache.rows.size - (tx.keepsRows ? cachedRows : known)
    if (excess > 0)
      for (const id of cache.rows
        .keys()
        .drop(tx.keepsRows ? 0 : known)
        .take(excess))
        cache.rows.delete(id)
    loaded = cache
    if (tx.changes.runs.length + tx.alerts.length > 0) yield* log(tx.changes, tx.alerts)
    return result
  })

  const transact: Transact = (body) => lock.withPermit(Effect.uninterruptible(run(body)))
  return transact
})

/** Work on many jobs goes in small transactions, with a pause between them in which gate calls are served. */
export const inBatches = <Item, A, R>(
  transact: Transact,
  items: Iterable<Item>,
  size: number,
  body: (tx: Transaction, batch: ReadonlyArray<Item>) => Effect.Effect<A, StorageError, R>,
): Effect.Effect<Array<A>, StorageError, R> =>
  Effect.forEach(chunksOf(items, size), (batch, index) =>
    Effect.andThen(
      index === 0 ? Effect.void : Effect.yieldNow,
      transact((tx) => ((tx.keepsRows = false), body(tx, batch))),
    ),
  )

const maxReviewsPerBatch = 50

/** As `inBatches`, for reviews, whose cost is in the slots that they close. `review` is given a job that is loaded. */
export const reviewInBatches = Effect.fnUntraced(function* (
  transact: Transact,
  ids: Iterable<string>,
  review: (tx: Transaction, id: string) => void,
) {
  const left = [...ids].reverse()
  while (left.length > 0) {
    yield* transact(
      Effect.fnUntraced(function* (tx) {
        tx.keepsRows = false
        for (let count = 0; count < maxReviewsPerBatch && left.length > 0 && !tx.isLarge; count++) {
          if (count % 10 === 0) yield* tx.load(left.slice(-10))
          review(tx, left.pop()!)
        }
      }),
    )
    if (left.length > 0) yield* Effect.yieldNow
  }
})

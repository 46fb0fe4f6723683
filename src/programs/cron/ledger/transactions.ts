/** One transaction at a time changes the cached states and commits. A fault drops the cache, which may be ahead of storage. */
import * as Clock from "effect/Clock"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Hex from "effect/encoding/Hex"
import * as Semaphore from "effect/Semaphore"
import { minuteMs } from "../../../lib/cron/Cadence.ts"
import { Catalog, type CatalogJob } from "../../../services/cron/Catalog.ts"
import { initialState, type JobState } from "../../../services/cron/JobState.ts"
import { Alarm, type Changes, LedgerStore, type Summary } from "../../../services/cron/LedgerStore.ts"
import type { Alert, Entry } from "../../../lib/cron/rules/Entry.ts"
import { nextReviewAt, review } from "../../../lib/cron/rules/Review.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import { type Lanes, makeLanes } from "./lanes.ts"

interface Cache {
  summary: Summary
  readonly states: Map<string, JobState>
  readonly lanes: Lanes
  alarmAt: number | undefined
}

export interface Transaction {
  readonly now: number
  readonly lanes: Lanes
  readonly changes: Changes
  summary(): Summary
  amend(summary: Partial<Summary>): void
  state(job: CatalogJob): JobState
  /** The job's entry, with all that time has done to it. Nothing is stored until it is `put`. */
  open(job: CatalogJob): Entry
  put(entry: Entry): Entry
  /** Opens and puts every job. */
  reviewAll(): ReadonlyArray<Entry>
  alert(alert: Alert): void
  wakeBy(time: number): void
  /** Says that the alarm has fired, and so is no longer set. */
  alarmRang(): void
}

export type Transact = <A, R>(
  body: (tx: Transaction) => Effect.Effect<A, StorageError, R>,
) => Effect.Effect<A, StorageError, R>

const begin = (cache: Cache, jobs: Catalog["Service"]["jobs"], now: number) => {
  const changes: Changes = { states: new Map(), runs: [], alerts: [], deliveredAlerts: [], audit: [], trims: [] }
  const alerts: Array<Alert> = []
  let wakeAt = Infinity
  const state = (job: CatalogJob): JobState => {
    const known = cache.states.get(job.id) ?? initialState(job)
    cache.states.set(job.id, known)
    return known
  }
  const store = (id: string, next: JobState) => {
    cache.states.set(id, next)
    changes.states.set(id, next)
  }
  const tx: Transaction = {
    now,
    changes,
    state,
    lanes: cache.lanes,
    summary: () => cache.summary,
    amend: (summary) => (changes.summary = cache.summary = { ...cache.summary, ...summary }),
    open: (job) => review({ job, now, lastTickAt: cache.summary.lastTickAt, state: state(job), runs: [], alerts: [] }),
    put: (entry) => {
      if (entry.state !== state(entry.job)) store(entry.job.id, entry.state)
      for (const run of entry.runs) changes.runs.push([entry.job.id, run])
      alerts.push(...entry.alerts)
      cache.lanes.note(entry)
      const reviewAt = nextReviewAt(entry)
      // A slot that queues past its window is looked at once a minute.
      tx.wakeBy(reviewAt > now ? reviewAt : now + minuteMs)
      return entry.runs.length + entry.alerts.length === 0 ? entry : { ...entry, runs: [], alerts: [] }
    },
    reviewAll: () => {
      // A job that leaves the file keeps its state, and misses nothing while it is away.
      for (const [id, each] of cache.states) if (each.watched && !jobs.has(id)) store(id, { ...each, watched: false })
      return Array.from(jobs.values(), (job) => tx.put(tx.open(job)))
    },
    alert: (alert) => void alerts.push(alert),
    wakeBy: (time) => (wakeAt = Math.min(wakeAt, time)),
    alarmRang: () => (cache.alarmAt = undefined),
  }
  return { tx, alerts, wakeAt: () => wakeAt }
}

const isEmpty = ({ summary, states, ...lists }: Changes): boolean =>
  summary === undefined && states.size === 0 && Object.values(lists).every((list) => list.length === 0)

const log = Effect.fnUntraced(function* ({ runs }: Changes, alerts: ReadonlyArray<Alert>) {
  const ends = runs.filter(([, { outcome }]) => outcome !== "running")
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
  for (const { job, kind, cause } of alerts)
    yield* Effect.annotateLogs(Effect.logWarning("Alert"), { job, kind, cause })
})

export const openTransactions = Effect.gen(function* () {
  const { jobs, settings } = yield* Catalog
  const store = yield* LedgerStore
  const alarm = yield* Alarm
  const random = yield* SecureRandom
  const lock = yield* Semaphore.make(1)
  let loaded: Cache | undefined

  const load = Effect.gen(function* () {
    const { summary, states, hasAlerts } = yield* store.load
    const now = yield* Clock.currentTimeMillis
    const lanes = makeLanes()
    for (const [id, state] of states) {
      const job = jobs.get(id)
      if (job) lanes.note({ job, state, now, lastTickAt: summary.lastTickAt, runs: [], alerts: [] })
    }
    const cache: Cache = { summary, states, lanes, alarmAt: yield* alarm.get }
    // The alarm that was to deliver them may have run out of retries.
    if (hasAlerts) yield* ringBy(cache, now, now + minuteMs)
    return cache
  })

  const ringBy = (cache: Cache, now: number, time: number) => {
    // An alarm that is long past has run out of retries.
    const { alarmAt = -Infinity } = cache
    return time < (alarmAt > now - 15 * minuteMs ? alarmAt : Infinity) ? alarm.set((cache.alarmAt = time)) : Effect.void
  }

  const run = Effect.fnUntraced(function* <A, R>(body: (tx: Transaction) => Effect.Effect<A, StorageError, R>) {
    const cache = loaded ?? (yield* load)
    loaded = undefined
    const { tx, alerts, wakeAt } = begin(cache, jobs, yield* Clock.currentTimeMillis)
    const result = yield* body(tx)
    for (const alert of settings.alerts ? alerts : []) {
      const id = `msg_${Hex.encode(yield* random.randomBytes(12))}`
      tx.changes.alerts.push({ id, alert, attempts: 0, dueAt: tx.now })
      tx.wakeBy(tx.now)
    }
    // No commit goes without an alarm, yet one that keeps failing must not ring it in a tight loop.
    yield* ringBy(cache, tx.now, Math.max(wakeAt(), tx.now + minuteMs))
    if (!isEmpty(tx.changes)) yield* store.commit(tx.changes)
    yield* ringBy(cache, tx.now, wakeAt())
    loaded = cache
    yield* log(tx.changes, alerts)
    return result
  })

  const transact: Transact = (body) => lock.withPermit(Effect.uninterruptible(run(body)))
  return transact
})

/** The Worker has checked the id, but during a deploy it can be newer than this object. */
export const jobNamed = (id: string): Effect.Effect<CatalogJob, never, Catalog> =>
  Catalog.use(({ jobs }) => Effect.orDie(Effect.fromNullishOr(jobs.get(id))))

/** One shard's part of the list of jobs, and what the root knows of the Worker's own health. */
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { dialectNote } from "../../../lib/cron/Cadence.ts"
import { unstoredRuns } from "../../../lib/cron/rules/Entry.ts"
import { hasApp } from "../../../lib/cron/rules/Roles.ts"
import { knownOutages } from "../../../lib/cron/views/Outages.ts"
import { summaryOf } from "../../../lib/cron/views/Summary.ts"
import { dayMs, minuteMs } from "../../../lib/platform/Durations.ts"
import type { ListedJob } from "../../../services/cron/api/Views.ts"
import { defaultReceiver } from "../../../services/cron/JobsFile.ts"
import type { LedgerInput, Survey } from "../../../services/cron/Ledger.ts"
import type { QueuedAlert } from "../../../services/cron/LedgerStore.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { stopOfAllWarnings, windowsFor } from "./holds.ts"
import { replacedWarnings } from "./reindex.ts"
import { inBatches, type Transact } from "./transact.ts"
import { Transaction } from "./Transaction.ts"
import { unknownRouteWarnings } from "./unknownRoutes.ts"

const recentSlots = 15
const jobsPerBatch = 100

export const survey = (tx: Transaction, filter: LedgerInput<"survey">): Effect.Effect<Survey, StorageError> =>
  Effect.map(tx.shard.store.activity(filter), (activity) => ({
    ...activity,
    apps: Record.map(
      Record.filter(tx.summary.counts ?? {}, (_, app) => hasApp(filter, app)),
      (counts) => (filter.runtimeOnly ? { ...counts, jobs: counts.runtime ?? 0, vercel: 0 } : counts),
    ),
    children: tx.children,
  }))

export const find = Effect.fnUntraced(function* (tx: Transaction, { after, limit, ...filter }: LedgerInput<"find">) {
  const { store } = tx.shard
  const surveyed = yield* survey(tx, filter)
  const all = Object.values(surveyed.apps).reduce((total, { jobs = 0 }) => total + jobs, 0)
  const matching = filter.q || filter.prefix || filter.source ? yield* store.countMatching(filter) : all
  const faults = yield* store.countFaults({ from: tx.now - dayMs, to: tx.now }, filter)
  return { ...surveyed, matching, faults, keys: yield* store.find(filter, after, limit) }
})

const listBatch = Effect.fnUntraced(function* (tx: Transaction, ids: ReadonlyArray<string>) {
  yield* tx.load(ids)
  const stored = Map.groupBy(yield* tx.shard.store.recent(ids, recentSlots), ({ job }) => job)
  return ids.flatMap((id): Array<ListedJob> => {
    const entry = tx.open(id)
    if (entry === undefined) return []
    const bySlot = new Map(
      [...(stored.get(id) ?? []), ...unstoredRuns(entry)].map(({ slot, outcome }) => [slot, { slot, outcome }]),
    )
    return [{ ...summaryOf(entry), recent: [...bySlot.values()].sort((a, b) => b.slot - a.slot).slice(0, recentSlots) }]
  })
})

export const list = (transact: Transact, { ids }: LedgerInput<"list">) =>
  Effect.map(inBatches(transact, ids, jobsPerBatch, listBatch), (batches) => batches.flat())

const receiverProblem = ({ receiver, attempts, goneUrl, alert }: QueuedAlert): string | false => {
  const name = receiver === defaultReceiver ? "The alert webhook" : `The receiver ${receiver}`
  const advice = goneUrl === undefined ? "" : ". Its URL no longer exists: set another"
  return attempts > 0 && `${name} has taken nothing since ${formatInstant(alert.at)}${advice}`
}

/** Settings and deploys may name any job, so only those who reach every job hear of them. */
export const health = Effect.fnUntraced(function* (tx: Transaction, filter: LedgerInput<"health">) {
  const { settings, apps, jobs } = tx.shard.catalog
  const waiting = yield* Effect.forEach(settings.receivers.keys(), (name) => tx.shard.store.alertsFor(name, 1))
  const { lastTickAt } = tx.summary.timekeeping
  const isActive = [...apps.values()].some(({ mode }) => mode === "active")
  const isLimited = filter.apps !== undefined || filter.runtimeOnly
  const problems = [
    ...(isLimited ? [] : [...settings.problems, ...replacedWarnings(tx)]),
    ...(filter.runtimeOnly ? [] : unknownRouteWarnings(tx, filter)),
    ...stopOfAllWarnings(tx, filter),
    isActive &&
      lastTickAt > 0 &&
      tx.now - lastTickAt > 3 * minuteMs &&
      `The trigger has not fired since ${formatInstant(lastTickAt)}`,
    ...waiting.flat().map(receiverProblem),
  ]
  const advice = [
    ...[...apps.values()].flatMap(({ warnings }) => warnings),
    ...[...new Set(Array.from(jobs.values(), ({ schedule }) => schedule))]
      .flatMap((each) => dialectNote(each) ?? [])
      .slice(0, 10),
    isActive && lastTickAt === 0 && "The trigger has not fired yet. A new one can take 15 minutes to start.",
    settings.receivers.size === 0 && "Set CRON_CONTROL_ALERT_URL to be told when a job needs attention.",
    isActive && !settings.heartbeatUrl && "Set CRON_CONTROL_HEARTBEAT_URL to be told if the whole Worker stops.",
  ]
  const texts = (list: ReadonlyArray<unknown>) => list.filter((each) => typeof each === "string")
  return {
    now: tx.now,
    lastTickAt: lastTickAt || null,
    problems: texts(problems),
    windows: windowsFor(tx, filter).filter(({ job }) => !(filter.runtimeOnly && tx.shard.catalog.inFile(job ?? ""))),
    advice: isLimited ? [] : texts(advice),
    ...knownOutages(tx.summary, tx.now),
  }
})

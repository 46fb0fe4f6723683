/** The ledger's side of dispatch: it decides what is sent, by whom, and when. The senders make the calls. */
import * as Effect from "effect/Effect"
import { Catalog, type CatalogApp, type CatalogJob } from "../../../services/cron/Catalog.ts"
import { defaultTimeoutSeconds } from "../../../services/cron/JobsFile.ts"
import type { Exchange, Call } from "../../../services/cron/Ledger.ts"
import { LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { maxWaitingCalls } from "../../../services/cron/Peers.ts"
import { claimNext, readyAt, type Report, settle } from "../../../lib/cron/rules/Claims.ts"
import { type Entry, update } from "../../../lib/cron/rules/Entry.ts"
import type { Wakeup } from "../../../services/cron/Senders.ts"
import type { Transaction } from "./transactions.ts"

/** Cloudflare ends a scheduled invocation after 15 minutes. */
const wakeupMs = 870_000
/** A job with a longer timeout is still sent in the first minute of a wakeup, and the gate settles it. */
const longestWaitMs = 800_000
/** A retry further off is left to a later tick. */
const lingerMs = 55_000

const maxTrimsPerTick = 200

export const wakeupsOf = (tx: Transaction, app: CatalogApp): Array<Wakeup> => {
  const { running, waiting } = tx.lanes.of(app.name)
  const wanted = waiting.size === 0 ? 0 : Math.min(app.concurrency, running.size + waiting.size)
  const senders = new Set([
    ...Array.from({ length: Math.ceil(wanted / maxWaitingCalls) }, (_, index) => `${app.name}/${index}`),
    // Those with calls under way are woken too, so that one that has restarted says so.
    ...[...running].flatMap((job) => tx.state(job).claim?.sender ?? []),
  ])
  return [...senders].map((sender) => ({ app: app.name, sender, endsAt: tx.now + wakeupMs }))
}

/** First the job that is soonest to lose its slot to the next; among equals, the one that has waited longest. */
const inOrderOfNeed = (tx: Transaction, jobs: Iterable<CatalogJob>): Set<CatalogJob> => {
  const ranked = Array.from(jobs, (job) => ({
    job,
    next: job.cadence.next(tx.now),
    last: tx.state(job).lastStartedAt ?? 0,
  }))
  return new Set(ranked.sort((a, b) => a.next - b.next || a.last - b.last).map(({ job }) => job))
}

/** Drops old runs, a tenth of the limit at a time, and raises the floor below which no slot is admitted. */
export const trimHistory = Effect.fnUntraced(function* (tx: Transaction, entries: ReadonlyArray<Entry>) {
  const { historyRuns } = (yield* Catalog).settings
  const store = yield* LedgerStore
  const grown = entries.filter(({ state }) => state.recordsSinceTrim >= historyRuns / 10)
  for (const entry of grown.slice(0, maxTrimsPerTick)) {
    const dropped = yield* store.slotAtRank(entry.job.id, historyRuns + 1)
    const floor = Math.max(entry.state.floor, dropped === undefined ? 0 : dropped + 1)
    const gaps = entry.state.gaps.filter(({ through }) => through >= floor)
    tx.put(update(entry, { floor, gaps, recordsSinceTrim: 0 }))
    if (dropped !== undefined) tx.changes.trims.push([entry.job.id, floor])
  }
})

export const tick = Effect.fnUntraced(function* (tx: Transaction) {
  const { apps } = yield* Catalog
  yield* trimHistory(tx, tx.reviewAll())
  tx.amend({ lastTickAt: tx.now })
  return [...apps.values()].flatMap((app) => {
    const lanes = tx.lanes.of(app.name)
    lanes.waiting = inOrderOfNeed(tx, lanes.waiting)
    return wakeupsOf(tx, app)
  })
})

const isLong = (tx: Transaction, job: CatalogJob): boolean =>
  job.timeoutSeconds > defaultTimeoutSeconds || (tx.state(job).lastDurationMs ?? 0) > 60_000

/** Long calls leave one lane free, if the app has short jobs that they could starve. */
const lanesForLong = (tx: Transaction, app: CatalogApp): number => {
  const hasShort = app.concurrency > 1 && app.jobs.some((job) => job.mode === "active" && !isLong(tx, job))
  const taken = [...tx.lanes.of(app.name).running].filter((job) => isLong(tx, job)).length
  return app.concurrency - Number(hasShort) - taken
}

const lost: Report = { _tag: "OutcomeUnknown", cause: "Pawl was restarted during the call" }

export const exchange = Effect.fnUntraced(function* (tx: Transaction, request: Exchange) {
  const { apps, jobs } = yield* Catalog
  const { sender, holding, endsAt } = request
  const { running, waiting } = tx.lanes.of(request.app)
  for (const { job: id, call, report } of request.finished) {
    const job = jobs.get(id)
    if (job) tx.put(settle(tx.open(job), call, report))
  }
  const calls: Array<Call> = []
  for (const job of running) {
    const { claim } = tx.state(job)
    if (claim?.sender !== sender || holding.includes(job.id)) continue
    if (claim.exchange === request.id) calls.push({ job: job.id, call: claim.call, slot: claim.run.slot })
    else tx.put(settle(tx.open(job), claim.call, lost))
  }

  const app = apps.get(request.app)
  let askAgainAt = Infinity
  let longLanes: number | undefined
  for (const job of waiting) {
    if (!app || running.size >= app.concurrency || holding.length + calls.length >= maxWaitingCalls) break
    const fits = tx.now + Math.min(job.timeoutSeconds * 1000, longestWaitMs) <= endsAt
    const long = isLong(tx, job)
    if (!fits || holding.includes(job.id) || (long && (longLanes ??= lanesForLong(tx, app)) <= 0)) continue
    const entry = tx.open(job)
    const claimed = claimNext(entry, sender, request.id)
    tx.put(claimed?.entry ?? entry)
    if (claimed && long) longLanes = undefined
    if (claimed) calls.push({ job: job.id, call: claimed.claim.call, slot: claimed.claim.run.slot })
    else askAgainAt = Math.min(askAgainAt, readyAt(entry))
  }
  return { calls, askAgainAt: askAgainAt <= tx.now + lingerMs ? askAgainAt : undefined }
})

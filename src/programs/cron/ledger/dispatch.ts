/** The ledger's side of dispatch: it decides what is sent, by whom, and when. The senders make the calls. */
import * as Effect from "effect/Effect"
import { Catalog, type CatalogApp, type CatalogJob } from "../../../services/cron/Catalog.ts"
import { defaultTimeoutSeconds } from "../../../services/cron/JobsFile.ts"
import type { Exchange, Order } from "../../../services/cron/Ledger.ts"
import { LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { maxWaitingCalls } from "../../../services/cron/Peers.ts"
import { claimNext, readyAt, type Report, settle } from "../../../services/cron/rules/Claims.ts"
import { type Entry, update } from "../../../services/cron/rules/Entry.ts"
import type { Shift } from "../../../services/cron/Senders.ts"
import type { Turn } from "./book.ts"

/** Cloudflare ends a scheduled invocation after 15 minutes. */
const shiftMs = 870_000
/** A job with a longer timeout is still sent in the first minute of a shift, and the gate settles it. */
const longestWaitMs = 800_000
/** A retry further off is left to a later tick. */
const lingerMs = 55_000

const maxTrimsPerTick = 200

export const shiftsOf = (turn: Turn, app: CatalogApp): Array<Shift> => {
  const { running, waiting } = turn.lanes.of(app.name)
  const wanted = waiting.size === 0 ? 0 : Math.min(app.concurrency, running.size + waiting.size)
  const senders = new Set([
    ...Array.from({ length: Math.ceil(wanted / maxWaitingCalls) }, (_, index) => `${app.name}/${index}`),
    // Those with calls under way are woken too, so that one that has restarted says so.
    ...[...running].flatMap((job) => turn.state(job).claim?.sender ?? []),
  ])
  return [...senders].map((sender) => ({ app: app.name, sender, endsAt: turn.now + shiftMs }))
}

/** First the job that is soonest to lose its slot to the next; among equals, the one that has waited longest. */
const inOrderOfNeed = (turn: Turn, jobs: Iterable<CatalogJob>): Set<CatalogJob> => {
  const ranked = Array.from(jobs, (job) => ({
    job,
    next: job.cadence.next(turn.now),
    last: turn.state(job).lastStartedAt ?? 0,
  }))
  return new Set(ranked.sort((a, b) => a.next - b.next || a.last - b.last).map(({ job }) => job))
}

/** Drops old runs, a tenth of the limit at a time, and raises the floor below which no slot is admitted. */
export const trimHistory = Effect.fnUntraced(function* (turn: Turn, entries: ReadonlyArray<Entry>) {
  const { historyRuns } = (yield* Catalog).settings
  const store = yield* LedgerStore
  const grown = entries.filter(({ state }) => state.recordsSinceTrim >= historyRuns / 10)
  for (const entry of grown.slice(0, maxTrimsPerTick)) {
    const dropped = yield* store.slotAtRank(entry.job.id, historyRuns + 1)
    const floor = Math.max(entry.state.floor, dropped === undefined ? 0 : dropped + 1)
    const gaps = entry.state.gaps.filter(({ through }) => through >= floor)
    turn.put(update(entry, { floor, gaps, recordsSinceTrim: 0 }))
    if (dropped !== undefined) turn.changes.trims.push([entry.job.id, floor])
  }
})

export const tick = Effect.fnUntraced(function* (turn: Turn) {
  const { apps } = yield* Catalog
  yield* trimHistory(turn, turn.reviewAll())
  turn.amend({ lastTickAt: turn.now })
  return [...apps.values()].flatMap((app) => {
    const lanes = turn.lanes.of(app.name)
    lanes.waiting = inOrderOfNeed(turn, lanes.waiting)
    return shiftsOf(turn, app)
  })
})

const isLong = (turn: Turn, job: CatalogJob): boolean =>
  job.timeoutSeconds > defaultTimeoutSeconds || (turn.state(job).lastDurationMs ?? 0) > 60_000

/** Long calls leave one lane free, if the app has short jobs that they could starve. */
const lanesForLong = (turn: Turn, app: CatalogApp): number => {
  const hasShort = app.concurrency > 1 && app.jobs.some((job) => job.mode === "active" && !isLong(turn, job))
  const taken = [...turn.lanes.of(app.name).running].filter((job) => isLong(turn, job)).length
  return app.concurrency - Number(hasShort) - taken
}

const lost: Report = { _tag: "OutcomeUnknown", cause: "Pawl was restarted during the call" }

export const exchange = Effect.fnUntraced(function* (turn: Turn, request: Exchange) {
  const { apps, jobs } = yield* Catalog
  const { sender, holding, endsAt } = request
  const { running, waiting } = turn.lanes.of(request.app)
  for (const { job: id, call, report } of request.finished) {
    const job = jobs.get(id)
    if (job) turn.put(settle(turn.open(job), call, report))
  }
  const orders: Array<Order> = []
  for (const job of running) {
    const { claim } = turn.state(job)
    if (claim?.sender !== sender || holding.includes(job.id)) continue
    if (claim.exchange === request.id) orders.push({ job: job.id, call: claim.call, slot: claim.run.slot })
    else turn.put(settle(turn.open(job), claim.call, lost))
  }

  const app = apps.get(request.app)
  let askAgainAt = Infinity
  let longLanes: number | undefined
  for (const job of waiting) {
    if (!app || running.size >= app.concurrency || holding.length + orders.length >= maxWaitingCalls) break
    const fits = turn.now + Math.min(job.timeoutSeconds * 1000, longestWaitMs) <= endsAt
    const long = isLong(turn, job)
    if (!fits || holding.includes(job.id) || (long && (longLanes ??= lanesForLong(turn, app)) <= 0)) continue
    const entry = turn.open(job)
    const claimed = claimNext(entry, sender, request.id)
    turn.put(claimed?.entry ?? entry)
    if (claimed && long) longLanes = undefined
    if (claimed) orders.push({ job: job.id, call: claimed.claim.call, slot: claimed.claim.run.slot })
    else askAgainAt = Math.min(askAgainAt, readyAt(entry))
  }
  return { orders, askAgainAt: askAgainAt <= turn.now + lingerMs ? askAgainAt : undefined }
})

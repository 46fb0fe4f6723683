/** The ledger's side of dispatch: it decides what is sent, by whom, and when. The senders make the calls. */
import * as Effect from "effect/Effect"
import { lanesOf, senderCount, senderName, sendersWith } from "../../../lib/cron/Lanes.ts"
import { claimNext, type Report, settle } from "../../../lib/cron/rules/Claims.ts"
import { isLong, sendQueues } from "../../../lib/cron/rules/JobIndex.ts"
import { review } from "../../../lib/cron/rules/Review.ts"
import { lookaheadMs } from "../../../lib/cron/rules/Timekeeping.ts"
import type { CatalogApp, CatalogJob } from "../../../services/cron/Catalog.ts"
import type { Payload } from "../../../services/cron/JobsFile.ts"
import type { Claim, JobState } from "../../../services/cron/JobState.ts"
import type { Call, Exchange, Exchanged, LaneUse } from "../../../services/cron/Ledger.ts"
import { makeReadAhead, type ReadAhead } from "./readAhead.ts"
import { type Row, Transaction } from "./Transaction.ts"
import { numberOf } from "../../../lib/cron/Shards.ts"

/** After an outage a queue is full of jobs that have nothing left to send. */
const maxExamined = 25
/** How many due jobs are read into memory before their slot. */
const preloadedJobs = 1000

/** Quick calls free their lanes within this, and waking every sender would only slow them. */
const moreSendersMs = 250

const lost: Report = { _tag: "OutcomeUnknown", cause: "Pawl was restarted during the call" }

type Claimed = { readonly job: CatalogJob; readonly state: JobState & { readonly claim: Claim } }

const claimsOf = (tx: Transaction, app: string): Array<Claimed> =>
  [...tx.cache.claimed.values()].filter((row): row is Row & Claimed => row.job?.app === app)

/** A claim from before lanes were recorded counts against the first sender. */
const laneOf = ({ job, state: { claim } }: Claimed): string => claim.lane ?? claim.sender ?? senderName(job.app, 0)

const callOf = ({ job, state: { claim } }: Claimed, payload: Payload = job): Call => {
  const { id, app, path, method, fenced, timeoutSeconds } = job
  const { headers, body } = payload
  return {
    job: {
      id,
      app,
      path,
      method,
      fenced,
      timeoutSeconds,
      ...(headers && { headers }),
      ...(body !== undefined && { body }),
    },
    call: claim.call,
    slot: claim.run.slot,
  }
}

/** Long calls leave one of the first sender's lanes free, if the app may have short jobs that they could starve. */
const lanesForLong = Effect.fnUntraced(function* (tx: Transaction, app: CatalogApp, sender: string) {
  if (sender !== senderName(app.name, 0) || app.concurrency === 1) return Infinity
  const hasShort =
    !tx.shard.isRoot ||
    tx.children.length > 0 ||
    claimsOf(tx, app.name).some((claimed) => !isLong(claimed)) ||
    (yield* tx.nextDue(sendQueues(app.name, { withLong: false }))) < Infinity
  return lanesOf(app, sender) - Number(hasShort)
})

const settleReports = Effect.fnUntraced(function* (tx: Transaction, { app, sender, id, finished, holding }: Exchange) {
  const end = (job: string, call: string, report: Report) => {
    const entry = tx.open(job)
    if (entry) tx.put(review(settle(entry, call, report)))
  }
  yield* tx.load(finished.map(({ job }) => job))
  for (const { job, call, report } of finished) end(job, call, report)
  for (const { job, state } of claimsOf(tx, app)) {
    const isLost = state.claim.sender === sender && state.claim.exchange !== id && !holding.includes(job.id)
    if (isLost) end(job.id, state.claim.call, lost)
  }
})

/** Claims what is due, as far as the sender has lanes. Says what stopped it, if there was more. */
const claimDue = Effect.fnUntraced(function* (
  tx: Transaction,
  app: CatalogApp,
  request: Exchange,
  used: LaneUse,
  due: ReadAhead,
) {
  let free = Math.min(lanesOf(app, request.sender) - used.all, app.concurrency - claimsOf(tx, app.name).length)
  let [long, withLong, examined] = [used.long, true, 0]
  const result = (isLeftOver: boolean) => ({ free, withLong, isLeftOver: isLeftOver || !withLong })
  while (examined < maxExamined) {
    const limit = Math.max(free, 0) + 1
    const ids = yield* due(tx, sendQueues(app.name, { withLong }), limit, request.holding)
    const hadLong: boolean = withLong
    for (const id of ids) {
      if (free <= 0) return result(true)
      if (examined++ > 0 && tx.isLarge) return result(false)
      const entry = tx.open(id)
      if (entry && isLong(entry) && long >= (yield* lanesForLong(tx, app, request.sender))) {
        withLong = false
        break
      }
      const claimed = entry && claimNext(entry, request.sender, request.id)
      if (claimed === undefined) tx.review(id)
      else [free, long] = [free - 1, long + Number(isLong(tx.put(claimed.entry)))]
    }
    if (ids.length < limit && withLong === hadLong) break
  }
  return result(false)
})

export const makeDispatch = () => {
  /** Apps for which a sender found work that it could not take, since other shards or long calls held its lanes. */
  const shortOfLanes = new Set<string>()
  const readAhead = makeReadAhead()

  /** The senders that the app's work needs. Each shard starts from another, so that they do not all wake the first. */
  const sendersFor = Effect.fnUntraced(function* (tx: Transaction, app: CatalogApp) {
    const queues = sendQueues(app.name)
    const dueAt = yield* tx.nextDue(queues)
    if (dueAt > tx.now) shortOfLanes.delete(app.name)
    if (dueAt > tx.now + lookaheadMs) return { dueAt, senders: [] }
    const { length: due } = yield* tx.due(
      queues,
      tx.now + lookaheadMs,
      dueAt > tx.now ? preloadedJobs : app.concurrency,
    )
    const lanes = shortOfLanes.has(app.name) ? app.concurrency : claimsOf(tx, app.name).length + due
    return { dueAt, senders: sendersWith(app, lanes, numberOf(tx.shard.name)) }
  })

  const exchange = Effect.fnUntraced(function* (tx: Transaction, request: Exchange) {
    const { sender, holding, elsewhere } = request
    const app = tx.shard.catalog.appOf(request)
    tx.attendedApps.add(app.name)
    yield* settleReports(tx, request)
    const own = () => claimsOf(tx, app.name).filter((claimed) => laneOf(claimed) === sender)
    const heldBy = (claims: ReadonlyArray<Claimed>): LaneUse => ({
      all: new Set([...holding, ...claims.map(({ job }) => job.id)]).size,
      long: claims.filter(isLong).length,
    })

    const mayClaim = tx.now < tx.summary.timekeeping.leaseUntil
    const before = heldBy(own())
    const { free, withLong, isLeftOver } =
      mayClaim && elsewhere
        ? yield* claimDue(
            tx,
            app,
            request,
            { all: before.all + elsewhere.all, long: before.long + elsewhere.long },
            readAhead,
          )
        : { free: 0, withLong: true, isLeftOver: false }
    const claims = own()
    const held = heldBy(claims)
    if (isLeftOver && held.all < lanesOf(app, sender) && senderCount(app) > 1 && !shortOfLanes.has(app.name)) {
      shortOfLanes.add(app.name)
      tx.wakeBy(tx.now + moreSendersMs)
    }

    // These include the claims of an earlier attempt at this exchange, whose reply was lost.
    const given = claims.filter(({ job, state: { claim } }) => claim.sender === sender && !holding.includes(job.id))
    const withPayload = given.flatMap(({ job }) => (job.hasPayload ? [job.id] : []))
    const payloads = withPayload.length === 0 ? undefined : yield* tx.shard.store.payloads(withPayload)
    const isFull = free <= 0 && (isLeftOver || elsewhere !== undefined)
    const dueAt = mayClaim && !isFull ? yield* tx.nextDue(sendQueues(app.name, { withLong })) : Infinity
    // Work that is due and could not be moved must not be asked for in a tight loop.
    const waitMs = dueAt > tx.now ? dueAt - tx.now : tx.changes.jobs.size > 0 || !elsewhere ? 0 : 100
    return {
      calls: given.map((claimed) => callOf(claimed, payloads?.get(claimed.job.id))),
      held,
      wantsLane: mayClaim && (isFull || isLeftOver),
      askAgainInMs: waitMs <= lookaheadMs ? waitMs : undefined,
    } satisfies Exchanged
  })

  return { sendersFor, exchange }
}

export type Dispatch = ReturnType<typeof makeDispatch>

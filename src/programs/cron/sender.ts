/**
 * A sender object's program. It stores nothing: it asks the ledger for as many claims as it can send now, makes the
 * calls, and reports their outcomes in groups as it asks for more.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Schedule from "effect/Schedule"
import * as Semaphore from "effect/Semaphore"
import { Catalog } from "../../services/cron/Catalog.ts"
import { type Exchange, isWorthRetrying, Ledger, type Call } from "../../services/cron/Ledger.ts"
import type { CallError } from "../../services/cron/Processors.ts"
import type { Report } from "../../lib/cron/rules/Claims.ts"
import type { Wakeup } from "../../services/cron/Senders.ts"
import { attempt, newCallId } from "./attempt.ts"

/** How long a finished call waits for its neighbours, to share one request and one write with them. */
const gatherMs = 25

/** A report is safe to repeat, and worth waiting out a restart of the ledger for. */
const reportBudget = { schedule: Schedule.exponential("100 millis"), times: 7, while: isWorthRetrying }

const reportOf = (error: CallError, redact: (text: string) => string): Report => {
  if (error._tag === "Refused") return { _tag: error._tag, reason: error.reason }
  const cause = redact(error.cause)
  if (error._tag !== "ProcessorFailed") return { _tag: error._tag, cause }
  return { _tag: error._tag, cause, mayHaveRun: error.mayHaveRun, transient: error.transient, retryAt: error.retryAt }
}

const send = Effect.fnUntraced(function* (claimed: Call, endsAt: number) {
  const { jobs, redact } = yield* Catalog
  const job = jobs.get(claimed.job)
  if (job === undefined) {
    const cause = "A deploy was under way, and the sender did not know the job"
    return { _tag: "ProcessorFailed", cause, mayHaveRun: false, transient: true } satisfies Report
  }
  const waitMs = Math.min(job.timeoutSeconds * 1000, endsAt - (yield* Clock.currentTimeMillis))
  return yield* attempt(job, claimed, waitMs).pipe(
    Effect.withSpan("attempt", { attributes: { job: job.id, slot: claimed.slot } }, { captureStackTrace: false }),
    Effect.match({ onSuccess: (): Report => ({ _tag: "Succeeded" }), onFailure: (error) => reportOf(error, redact) }),
  )
})

type Finished = Exchange["finished"][number]

/** The calls that one wakeup has under way. Each that ends joins `unreported`. */
const makeCalls = (endsAt: number, unreported: Array<Finished>) => {
  const [anyEnded, latestEnded] = [Latch.makeUnsafe(), Latch.makeUnsafe()]
  const underWay = new Set<Call>()
  // Only those that were started last are waited for, so that one long call does not slow the lanes beside it.
  let latest = new Set<Call>()
  const end = (claimed: Call, report: Report) => {
    underWay.delete(claimed)
    latest.delete(claimed)
    unreported.push({ ...claimed, report })
    anyEnded.openUnsafe()
    if (latest.size === 0) latestEnded.openUnsafe()
  }
  const call = (claimed: Call) => {
    const lost = (): Report => ({ _tag: "OutcomeUnknown", cause: "The sender failed during the call" })
    const reported = Effect.catchDefect(send(claimed, endsAt), (defect) => Effect.as(Effect.logError(defect), lost()))
    return Effect.forkChild(
      Effect.map(reported, (report) => end(claimed, report)),
      { startImmediately: true },
    )
  }
  return {
    underWay,
    anyEnded,
    start: (calls: ReadonlyArray<Call>) => {
      if (calls.length === 0) return Effect.void
      for (const claimed of calls) underWay.add(claimed)
      latest = new Set(calls)
      latestEnded.closeUnsafe()
      return Effect.forEach(calls, call, { discard: true })
    },
    awaitGroup: Effect.andThen(
      anyEnded.await,
      Effect.suspend(() => (latest.size === 0 ? Effect.void : Effect.timeoutOption(latestEnded.await, gatherMs))),
    ),
  }
}

type Calls = ReturnType<typeof makeCalls>

/** Shifts from overlapping ticks run side by side and share the sender's six connections. */
export const openSender = Effect.gen(function* () {
  const ledger = yield* Ledger
  const wakeups = new Set<Calls>()
  // A report stays here until the ledger has it, so a later wakeup delivers what an earlier one could not.
  const unreported: Array<Finished> = []
  // One exchange at a time, so that `holding` is true when the ledger reads it.
  const lock = yield* Semaphore.make(1)

  const exchange = Effect.fnUntraced(function* (wakeup: Wakeup, calls: Calls) {
    const id = yield* newCallId
    calls.anyEnded.closeUnsafe()
    const finished = [...unreported]
    const holding = [...wakeups].flatMap(({ underWay }) => Array.from(underWay, ({ job }) => job))
    const reply = yield* Effect.retry(ledger.call("exchange", { ...wakeup, id, finished, holding }), reportBudget)
    unreported.splice(0, finished.length)
    yield* calls.start(reply.calls)
    return reply.askAgainAt
  }, lock.withPermit)

  const work = Effect.fnUntraced(function* (wakeup: Wakeup, calls: Calls) {
    while (true) {
      // A ledger that stays away is no reason to drop the calls under way.
      const askAgainAt = yield* Effect.catch(exchange(wakeup, calls), (error) =>
        calls.underWay.size === 0 ? Effect.fail(error) : Effect.as(Effect.logError(error.message), undefined),
      )
      if (askAgainAt === undefined && calls.underWay.size === 0 && !calls.anyEnded.isOpen()) return
      const now = yield* Clock.currentTimeMillis
      yield* askAgainAt === undefined
        ? calls.awaitGroup
        : Effect.timeoutOption(calls.awaitGroup, Math.max(askAgainAt - now, gatherMs))
    }
  })

  return (wakeup: Wakeup) =>
    Effect.acquireUseRelease(
      Effect.sync(() => makeCalls(wakeup.endsAt, unreported)),
      (calls) => (wakeups.add(calls), work(wakeup, calls)),
      (calls) => Effect.sync(() => wakeups.delete(calls)),
    ).pipe(Effect.withSpan("shift", { attributes: { sender: wakeup.sender } }))
})

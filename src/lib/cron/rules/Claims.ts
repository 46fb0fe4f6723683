/** The dispatch ledger: a claim before each call, and what the reply, or the lack of one, makes of it. */
import type { Claim, Grant } from "../../../services/cron/JobState.ts"
import { ended, type Run, type SkipReason, started } from "../../../services/cron/Run.ts"
import { dropOutdatedCatchUp, obstacleOf } from "./Accounting.ts"
import { count, type Entry, isOurs, leaseMs, record, update } from "./Entry.ts"
import { giveUp, succeed, withGrants, withoutGrants } from "./Outcomes.ts"
import { timetableOf } from "./Timetable.ts"

/** What a sender learned from one call. */
export type Report =
  | { readonly _tag: "Succeeded" }
  | { readonly _tag: "Refused"; readonly reason: SkipReason }
  | {
      readonly _tag: "ProcessorFailed"
      readonly cause: string
      readonly mayHaveRun: boolean
      readonly transient: boolean
      readonly retryAt?: number | undefined
    }
  | { readonly _tag: "OutcomeUnknown" | "Unguarded"; readonly cause: string }

const dueSlot = (entry: Entry): Grant | undefined => {
  const slot = timetableOf(entry).next(entry.state.cursor)
  return entry.state.watched && slot <= entry.now ? { slot, trigger: "schedule" } : undefined
}

const isFree = (entry: Entry): boolean => isOurs(entry) && obstacleOf(entry) === undefined

/** From when the job has something to send. */
export const readyAt = (entry: Entry): number => {
  const { grants } = entry.state
  const isDue = dueSlot(entry) !== undefined
  if ((!isDue && grants.length === 0) || !isFree(entry)) return Infinity
  return isDue ? 0 : Math.min(...grants.map(({ retry }) => retry?.at ?? 0))
}

/** The slot that is due goes before a backfill, but after a catch-up that promises order. */
const nextToSend = (entry: Entry): Grant | undefined => {
  const grants = entry.state.grants.filter(({ retry }) => (retry?.at ?? 0) <= entry.now)
  const inOrder = entry.job.catchUp === "all" ? grants.find(({ trigger }) => trigger === "catch-up") : undefined
  return inOrder ?? dueSlot(entry) ?? grants.find(({ trigger }) => trigger === "manual") ?? grants[0]
}

/** Takes the job's next slot for `sender`. The entry must have been reviewed. */
export const claimNext = (
  entry: Entry,
  sender: string,
  exchange: string,
): { entry: Entry; claim: Claim } | undefined => {
  const grant = isFree(entry) ? nextToSend(entry) : undefined
  if (grant === undefined) return undefined
  const { job, state, now } = entry
  const { slot, trigger, retry } = grant
  const run = { ...started(slot, "cloudflare", now), trigger, attempts: (retry?.attempts ?? 0) + 1 }
  const call = [slot, run.attempts, now].map((part) => part.toString(36)).join("-")
  const claim = { call, sender, exchange, leaseUntil: now + leaseMs(job), run, admitted: false }
  const isScheduled = trigger !== "manual"
  const rest = withoutGrants(isScheduled ? dropOutdatedCatchUp(entry, slot) : entry, (other) => other.slot === slot)
  const claimed = update(record(rest, run), {
    claim,
    lastStartedAt: now,
    ...(isScheduled && { cursor: Math.max(state.cursor, slot) }),
    ...(isScheduled && !job.fenced && { lastSlot: Math.max(state.lastSlot ?? 0, slot) }),
  })
  return { entry: claimed, claim }
}

const withoutClaim = (entry: Entry): Entry => update(entry, { claim: undefined })

const postponeRetry = (entry: Entry, slot: number, report: Report): Entry => {
  const grant = entry.state.grants.find((each) => each.slot === slot)
  if (report._tag !== "ProcessorFailed" || report.retryAt === undefined || !grant?.retry) return entry
  return withGrants(entry, [{ ...grant, retry: { ...grant.retry, at: Math.max(grant.retry.at, report.retryAt) } }])
}

/** The job may be running still. Until its timeout has passed that is no failure, and the gate may yet settle it. */
const awaitOutcome = (entry: Entry, claim: Claim, run: Run, cause: string): Entry => {
  const unknown = ended(run, { outcome: "unknown", cause }, null)
  const { active } = entry.state
  return update(record(entry, unknown), {
    claim: { ...claim, sender: undefined, run: unknown },
    ...(claim.admitted && active && { active: { ...active, run: unknown } }),
  })
}

const settleAdmitted = (entry: Entry, claim: Claim, report: Report): Entry => {
  const { active } = entry.state
  if (active?.run.slot !== claim.run.slot || active.stuck) return withoutClaim(entry)
  return awaitOutcome(
    entry,
    claim,
    active.run,
    "cause" in report ? report.cause : "The gate has not heard how it ended",
  )
}

const stopUnguarded = (entry: Entry, run: Run, cause: string): Entry => {
  const halted = update(withoutClaim(entry), { halt: { by: "unguarded", at: entry.now } })
  return giveUp(halted, ended(run, { outcome: "unknown", cause }, entry.now), { retryable: false })
}

const settleUnadmitted = (entry: Entry, claim: Claim, report: Report): Entry => {
  const { run } = claim
  const wasTried = run.attempts > 1
  switch (report._tag) {
    case "Succeeded":
      return entry.job.fenced
        ? stopUnguarded(entry, run, "The route ran without this gate admitting it: its fence uses another gate")
        : succeed(withoutClaim(entry), ended(run, { outcome: "ok" }, entry.now))
    case "Unguarded":
      return stopUnguarded(entry, run, report.cause)
    case "OutcomeUnknown":
      return awaitOutcome(entry, claim, run, report.cause)
    case "Refused": {
      const [outcome, cause] = [wasTried ? "failed" : "skipped", `The gate refused it: ${report.reason}`] as const
      const refused = ended(run, { outcome, reason: report.reason, cause }, entry.now)
      const mayHaveRun = wasTried || report.reason === "duplicate"
      return count(record(withoutClaim(entry), { ...refused, mayHaveRun }), outcome)
    }
    case "ProcessorFailed": {
      const failed = ended(run, { outcome: "failed", cause: report.cause }, entry.now)
      const mayHaveRun = wasTried || report.mayHaveRun
      return giveUp(withoutClaim(entry), { ...failed, mayHaveRun }, { retryable: report.transient })
    }
  }
}

/** A report of a claim that is no longer awaited changes nothing, so a sender may repeat it. */
export const settle = (entry: Entry, call: string, report: Report): Entry => {
  const { claim } = entry.state
  if (claim?.call !== call || claim.sender === undefined) return entry
  const settled = claim.admitted ? settleAdmitted(entry, claim, report) : settleUnadmitted(entry, claim, report)
  return postponeRetry(settled, claim.run.slot, report)
}

/** The slot of a lapsed claim stays unknown. Later slots go on. */
export const reviewClaim = (entry: Entry): Entry => {
  const { claim } = entry.state
  if (claim === undefined || entry.now < claim.leaseUntil) return entry
  if (claim.admitted) return withoutClaim(entry)
  const cause = claim.run.cause ?? "Pawl was interrupted during the call"
  return giveUp(withoutClaim(entry), ended(claim.run, { outcome: "unknown", cause }, null), { retryable: true })
}

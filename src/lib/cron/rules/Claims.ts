/** The dispatch ledger: a claim before each call, and what the reply, or the lack of one, makes of it. */
import type { Claim, Grant } from "../../../services/cron/JobState.ts"
import { ended, type Run, type RunText, type SkipReason, started } from "../../../services/cron/Run.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { accountBefore, dropOutdatedCatchUp, obstacleOf } from "./Accounting.ts"
import { splitGap } from "./Backfill.ts"
import { count, type Entry, isOurs, jitterOf, leaseMs, record, update } from "./Entry.ts"
import { grantAfter, windowAt } from "./Holds.ts"
import { raise } from "./Incidents.ts"
import { giveUp, succeed, withGrants, withoutGrants } from "./Outcomes.ts"
import { timetableOf } from "./Timetable.ts"

/** What a sender learned from one call. */
export type Report = { readonly text?: RunText } & (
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
)

/** A call that was cut off may be at the app already, and about to ask the gate. */
const admissionGraceMs = 5000

export const nextDueAt = (entry: Entry): number =>
  entry.state.watched ? timetableOf(entry).next(entry.state.cursor) + jitterOf(entry) : Infinity

const dueSlot = (entry: Entry): Grant | undefined => {
  const dueAt = nextDueAt(entry)
  return dueAt <= entry.now ? { slot: dueAt - jitterOf(entry), trigger: "schedule" } : undefined
}

const isFree = (entry: Entry): boolean => isOurs(entry) && obstacleOf(entry) === undefined

/** From when the job has something to send. A job with a long backfill goes to the back of the queue after each slot. */
export const readyAt = (entry: Entry): number => {
  const { grants, lastStartedAt = 0 } = entry.state
  return isFree(entry) ? Math.min(nextDueAt(entry), ...grants.map(({ retry }) => retry?.at ?? lastStartedAt)) : Infinity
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
  const claim = {
    call,
    sender,
    lane: sender,
    exchange,
    leaseUntil: now + leaseMs(job),
    run,
    admitted: false,
    fenced: job.fenced,
    neverRan: retry === undefined || retry.neverRan === true,
  }
  const isScheduled = trigger !== "manual"
  const rest = withoutGrants(isScheduled ? dropOutdatedCatchUp(entry, slot) : entry, (other) => other.slot === slot)
  const claimed = update(record(splitGap(rest, slot), run), {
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
const awaitOutcome = (entry: Entry, claim: Claim, run: Run, cause: string, text?: RunText): Entry => {
  const unknown = ended(run, { outcome: "unknown", cause, ...text }, null)
  const { active } = entry.state
  return update(record(entry, unknown), {
    claim: { ...claim, sender: undefined, run: unknown },
    ...(claim.admitted && active && { active: { ...active, run: unknown } }),
  })
}

const settleAdmitted = (entry: Entry, claim: Claim, report: Report): Entry => {
  const { active } = entry.state
  if (active?.run.slot !== claim.run.slot || active.stuck) return withoutClaim(entry)
  // The handler has answered and works on, and its fence will tell the gate how that ends.
  if (report._tag === "Succeeded") return update(entry, { claim: { ...claim, sender: undefined } })
  return awaitOutcome(
    entry,
    claim,
    active.run,
    "cause" in report ? report.cause : "The gate has not heard how it ended",
    report.text,
  )
}

const stopUnguarded = (entry: Entry, run: Run, cause: string): Entry => {
  const halted = update(withoutClaim(entry), { halt: { by: "unguarded", at: entry.now } })
  return giveUp(halted, ended(run, { outcome: "unknown", cause }, entry.now), { retryable: false })
}

/** Whether an earlier attempt at the claim's slot may have run. */
const ranBefore = ({ run, neverRan }: Claim): boolean => run.attempts > 1 && !neverRan

/** Drops a claim that the gate never admitted, and closes the gate to its call, which therefore cannot run. */
const abandon = (entry: Entry, { run }: Claim): Entry =>
  update(
    withoutClaim(entry),
    run.trigger === "manual" ? {} : { abandonedSlot: Math.max(entry.state.abandonedSlot ?? 0, run.slot) },
  )

const settleUnadmitted = (entry: Entry, claim: Claim, report: Report): Entry => {
  const { run } = claim
  const wasTried = ranBefore(claim)
  switch (report._tag) {
    case "Succeeded":
      return entry.job.fenced
        ? stopUnguarded(entry, run, "The route ran without this gate admitting it: its fence uses another gate")
        : succeed(withoutClaim(entry), ended(run, { outcome: "ok", ...report.text }, entry.now))
    case "Unguarded":
      return stopUnguarded(entry, run, report.cause)
    case "OutcomeUnknown": {
      const graceEnd = Math.min(entry.now + admissionGraceMs, Math.max(entry.now, nextDueAt(entry) - 1))
      const leaseUntil = claim.fenced ? Math.min(claim.leaseUntil, graceEnd) : claim.leaseUntil
      const waiting = awaitOutcome(entry, { ...claim, leaseUntil }, run, report.cause, report.text)
      // With no fence nothing more will be heard, so the alert does not wait for the lease.
      const cause = `${report.cause}. It may be running, so the job waits until ${formatInstant(leaseUntil)}`
      return claim.fenced ? waiting : raise(waiting, "unknown", run.slot, cause)
    }
    case "Refused": {
      const [outcome, cause] = [wasTried ? "failed" : "skipped", `The gate refused it: ${report.reason}`] as const
      const refused = ended(run, { outcome, reason: report.reason, cause }, entry.now)
      const mayHaveRun = wasTried || report.reason === "duplicate"
      const recorded = record(abandon(entry, claim), { ...refused, mayHaveRun })
      if (entry.state.deletedAt !== undefined) return count(recorded, outcome)
      if (run.slot !== entry.job.at) {
        // A window can begin between the claim and the call's arrival.
        const window = mayHaveRun || run.trigger === "manual" ? undefined : windowAt(entry, entry.now)
        return withGrants(count(recorded, outcome), window ? grantAfter(window, run.slot) : [])
      }
      // A single call that a stop overtook is due again. Any other refusal ends it, so somebody must be told.
      return report.reason === "stopped" && !mayHaveRun
        ? update(recorded, { cursor: run.slot - 1 })
        : raise(count(recorded, outcome), "failed", run.slot, cause)
    }
    case "ProcessorFailed": {
      const failed = ended(run, { outcome: "failed", cause: report.cause, ...report.text }, entry.now)
      const mayHaveRun = wasTried || report.mayHaveRun
      return giveUp(abandon(entry, claim), { ...failed, mayHaveRun }, { retryable: report.transient })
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

/** Behind a fence, the slot of a lapsed claim has not run. Without one it stays unknown. Later slots go on. */
export const reviewClaim = (before: Entry): Entry => {
  const { claim } = before.state
  if (claim === undefined || before.now < claim.leaseUntil) return before
  const entry = accountBefore(before, claim.leaseUntil)
  if (claim.admitted) return withoutClaim(entry)
  const cause = claim.run.cause ?? "Pawl was interrupted during the call"
  if (!claim.fenced) {
    return giveUp(withoutClaim(entry), ended(claim.run, { outcome: "unknown", cause }, null), { retryable: true })
  }
  const verdict = { outcome: "failed", cause: `${cause}. The gate never admitted the call, so it did not run` } as const
  const failed = { ...ended(claim.run, verdict, null), mayHaveRun: ranBefore(claim) }
  return giveUp(abandon(entry, claim), failed, { retryable: true })
}

/** All that the passing of time does to a job. It comes before every command, and from ticks and alarms. */
import { pipe } from "effect/Function"
import { account, supersededAt, watch } from "./Accounting.ts"
import { probeAt, reviewBreaker } from "./Breaker.ts"
import { reviewClaim } from "./Claims.ts"
import { clearedAt } from "./Definitions.ts"
import type { Entry } from "./Entry.ts"
import { operationReviewAt, reviewOperation, switchIfDrained } from "./Gate.ts"
import { remind, reminderAt } from "./Incidents.ts"
import { forgetOldKeys } from "./Operators.ts"
import { withoutGrants } from "./Outcomes.ts"
import { deadlineOf, noteEdit, timetableOf } from "./Timetable.ts"

/** A catch-up can grow too old, and an edit of the job can forbid what was queued. */
const dropLapsedGrants = (entry: Entry): Entry => {
  const { idempotent, catchUp, catchUpSeconds } = entry.job
  return withoutGrants(
    entry,
    ({ slot, trigger, retry }) =>
      (retry !== undefined && !idempotent && !retry.neverRan) ||
      (trigger === "catch-up" && (catchUp === "none" || slot <= entry.now - catchUpSeconds * 1000)),
  )
}

export const review = (entry: Entry): Entry =>
  pipe(
    entry,
    noteEdit,
    watch,
    reviewOperation,
    reviewClaim,
    dropLapsedGrants,
    reviewBreaker,
    account,
    switchIfDrained,
    remind,
    forgetOldKeys,
  )

/** When the oldest open slot is given up, if nobody starts it. */
const slotReviewAt = (entry: Entry): number => {
  const slot = entry.state.watched ? timetableOf(entry).next(entry.state.cursor) : Infinity
  if (slot === Infinity) return slot
  const deadline = deadlineOf(entry, slot)
  return deadline > entry.now ? deadline : supersededAt(entry, slot)
}

/** When a review would next have something to report, if nothing else happened. */
export const nextReviewAt = (entry: Entry): number =>
  Math.min(
    operationReviewAt(entry),
    entry.state.claim?.leaseUntil ?? Infinity,
    reminderAt(entry),
    probeAt(entry),
    slotReviewAt(entry),
    clearedAt(entry),
  )

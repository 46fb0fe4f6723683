/** All that the passing of time does to a job. It comes before every command, and from ticks and alarms. */
import { pipe } from "effect/Function"
import { account, watch } from "./Accounting.ts"
import { reviewClaim } from "./Claims.ts"
import type { Entry } from "./Entry.ts"
import { operationReviewAt, reviewOperation } from "./Gate.ts"
import { remind, reminderAt } from "./Incidents.ts"
import { withoutGrants } from "./Outcomes.ts"
import { deadlineOf, noteEdit, timetableOf } from "./Timetable.ts"

/** A catch-up can grow too old, and an edit of the jobs file can forbid what was queued. */
const dropLapsedGrants = (entry: Entry): Entry => {
  const { idempotent, catchUp, catchUpSeconds } = entry.job
  return withoutGrants(entry, ({ slot, trigger, retry }) =>
    retry ? !idempotent : trigger === "catch-up" && (catchUp === "none" || slot <= entry.now - catchUpSeconds * 1000),
  )
}

export const review = (entry: Entry): Entry =>
  pipe(entry, noteEdit, watch, dropLapsedGrants, reviewOperation, reviewClaim, account, remind)

/** When a review would next have something to report, if nothing else happened. */
export const nextReviewAt = (entry: Entry): number => {
  const { watched, cursor, claim } = entry.state
  return Math.min(
    operationReviewAt(entry),
    claim?.leaseUntil ?? Infinity,
    reminderAt(entry),
    watched ? deadlineOf(entry, timetableOf(entry).next(cursor)) : Infinity,
  )
}

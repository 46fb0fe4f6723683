/** The life of a job made at run time: it is put, perhaps deleted, and at last cleared from storage. */
import type { JobState } from "../../../services/cron/JobState.ts"
import { dayMs } from "../../platform/Durations.ts"
import { singleCallAt } from "../Cadence.ts"
import { closeSlots } from "./Accounting.ts"
import { accept, type Decision, type Entry, predatesRestore, refuse, update } from "./Entry.ts"
import { closeIncident } from "./Incidents.ts"
import { operatorsStops } from "./Operators.ts"
import { deadlineOf, maxFormerTimings } from "./Timetable.ts"

/** No shorter than the longest `latenessSeconds`, so a put that is repeated after the clearing is refused as too late. */
const keptMs = 7 * dayMs

const isIdle = ({ active, claim, grants }: JobState): boolean => !active && !claim && grants.length === 0

export const isFinished = ({ job, state }: Entry): boolean =>
  job.at !== undefined && state.cursor >= job.at && isIdle(state)

/** When a deleted job or a finished single call is cleared. One with an unresolved operation never is. */
export const clearedAt = (entry: Entry): number => {
  const { job, state } = entry
  if (!isFinished(entry) && !(state.deletedAt !== undefined && isIdle(state))) return Infinity
  const dueAt = isFinished(entry) ? (job.at ?? 0) + job.jitterMs : 0
  return Math.max(dueAt, state.deletedAt ?? 0, state.lastStartedAt ?? 0) + keptMs
}

/** A run under way goes on, and the gate still takes its end. */
export const remove = (entry: Entry): Entry => {
  const closed = closeSlots(entry, entry.now, { outcome: "skipped", reason: "stopped", cause: "The job was deleted" })
  return update(closeIncident(closed), { deletedAt: entry.now, watched: false, grants: [] })
}

/** A job that is put in place of a deleted one starts afresh, but for its gate, its history and operators' stops. */
const revived: Partial<JobState> = {
  owner: "cloudflare",
  ownerSince: undefined,
  transfer: undefined,
  deletedAt: undefined,
  stoppedAt: undefined,
  stoppedWithAll: undefined,
  halt: undefined,
  stops: undefined,
  incident: undefined,
  failures: 0,
}

/**
 * `entry` has the new definition and the state as the old one left it. The edit holds from this moment: a slot that
 * is already due stays due, and a stop stays.
 */
export const define = (
  entry: Entry,
  isNew: boolean,
  restoredAt = -1,
): Decision<"single-call" | "too-late" | "unresolved-run"> => {
  const { job, state, now } = entry
  const timing = { schedule: job.schedule, timezone: job.timezone }
  const wasAt = singleCallAt(state.timing.schedule)
  const isSame =
    state.timing.schedule === job.schedule && (wasAt !== undefined || state.timing.timezone === job.timezone)
  const isSpent = wasAt !== undefined && state.cursor >= wasAt
  if (isSpent && !isSame) return refuse("single-call")
  if (isNew && state.active && state.owner === "vercel") return refuse("unresolved-run")
  if (isSame && !isNew) return accept(state.timing.timezone === job.timezone ? entry : update(entry, { timing }))

  // A slot that was queued under a schedule would be a second run of a single call.
  const fresh = update(entry, {
    ...(isNew && { ...revived, ...operatorsStops(state) }),
    ...((isNew || job.at !== undefined) && { grants: [] }),
  })
  if (job.at !== undefined && !isSpent) {
    const reached = Math.max(state.lastSlot ?? -1, wasAt === undefined ? state.cursor : -1, restoredAt)
    if (job.at <= reached || predatesRestore(entry, job.at) || now >= deadlineOf(fresh, job.at))
      return refuse("too-late")
  }
  const until = Math.min(now + 1, job.at ?? Infinity)
  const formerTimings =
    isSame || wasAt !== undefined ? state.formerTimings : [...state.formerTimings, { ...state.timing, until }]
  const restarts = isNew || wasAt !== undefined
  const cursor =
    !restarts || isSpent ? state.cursor : job.at === undefined ? Math.max(now, state.lastSlot ?? 0) : job.at - 1
  // Otherwise the next review decides, and accounts for the slots from before a move to another app.
  const watched = restarts ? job.mode === "active" || job.at !== undefined : state.watched
  return accept(update(fresh, { timing, formerTimings: formerTimings.slice(-maxFormerTimings), cursor, watched }))
}

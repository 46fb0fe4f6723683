/** A job's slots, across edits of its schedule, and which of them a call is meant for. */
import { dayMs, hourMs, minuteMs } from "../../platform/Durations.ts"
import { type Cadence, cadenceOf, startOfMinute } from "../Cadence.ts"
import { type Entry, jitterOf, ownerOf, update } from "./Entry.ts"

export type Timetable = Pick<Cadence, "next" | "latest">

export const maxFormerTimings = 10

export const timetableOf = ({ job, state }: Pick<Entry, "job" | "state">): Timetable => {
  if (state.formerTimings.length === 0) return job.cadence
  const eras = [
    ...state.formerTimings.map(({ schedule, timezone, until }) => ({
      cadence: cadenceOf(schedule, timezone),
      until,
    })),
    { cadence: job.cadence, until: Infinity },
  ].map((era, index, all) => ({ ...era, from: all[index - 1]?.until ?? -Infinity }))
  return {
    next: (time) => {
      for (const { cadence, from, until } of eras.filter((era) => era.until > time)) {
        const slot = cadence.next(Math.max(time, from - 1))
        if (slot < until) return slot
      }
      return Infinity
    },
    latest: (time) => {
      for (const { cadence, from, until } of eras.filter((era) => era.from <= time).reverse()) {
        const slot = cadence.latest(Math.min(time, until - 1))
        if (slot >= from) return slot
      }
      return -Infinity
    },
  }
}

/** Up to `limit` slots in (after, through], newest first. */
export const slotsBack = (timetable: Timetable, after: number, through: number, limit: number): Array<number> => {
  const slots: Array<number> = []
  for (let slot = timetable.latest(through); slot > after && slots.length < limit; slot = timetable.latest(slot - 1)) {
    slots.push(slot)
  }
  return slots
}

/** Vercel's Hobby plan calls a daily job anywhere in the hour; its Schedules add up to 15 minutes of jitter. */
const vercelWindowMs = (timetable: Timetable, slot: number): number =>
  (timetable.next(slot) - slot >= 23 * hourMs ? 65 : 20) * minuteMs

/** When a slot that nobody has called counts as missed. One that fell to Vercel keeps its window after a handover. */
export const deadlineOf = (entry: Entry, slot: number): number => {
  const { latenessSeconds, at } = entry.job
  const dueAt = slot + jitterOf(entry)
  if (latenessSeconds !== undefined) return dueAt + latenessSeconds * 1000
  // No later slot will do the work of a single call.
  if (at !== undefined) return dueAt + dayMs
  const fellToVercel = ownerOf(entry) === "vercel" || slot < (entry.state.ownerSince ?? 0)
  return dueAt + (fellToVercel ? vercelWindowMs(timetableOf(entry), slot) : 5 * minuteMs)
}

/** A thirtieth of the interval, and a minute at most: two seconds for a job that runs every minute. */
export const earlyToleranceMs = (timetable: Timetable, slot: number): number =>
  Math.min(minuteMs, (slot - timetable.latest(slot - 1)) / 30)

/** Whether a slot is on the schedule and not in the future. */
export const isValidSlot = (entry: Entry, slot: number): boolean => {
  if (slot < 0 || slot > entry.now + minuteMs) return false
  const timetable = timetableOf(entry)
  return timetable.latest(slot) === slot && (slot <= entry.now || slot - entry.now <= earlyToleranceMs(timetable, slot))
}

/** The slot of a call that names none: the latest, unless the call is a little early for the next. */
export const slotOfCall = (entry: Entry): number => {
  const timetable = timetableOf(entry)
  const [latest, next] = [timetable.latest(entry.now), timetable.next(entry.now)]
  const latestIsOpen = entry.now - latest < minuteMs && latest > (entry.state.lastSlot ?? 0)
  return !latestIsOpen && isValidSlot(entry, next) ? next : latest
}

/** A job that Pawl has just learned of starts with the last slot of this minute, if that has one. */
export const startingCursor = ({ job, now }: Entry): number =>
  Math.max(startOfMinute(now), job.cadence.intervalMs < minuteMs ? job.cadence.latest(now) : 0) - 1

/** Notes an edit of the schedule, so that past slots stay those of the schedule that held then. */
export const noteEdit = (entry: Entry): Entry => {
  const { job, state, now } = entry
  if (state.timing.schedule === job.schedule && state.timing.timezone === job.timezone) return entry
  const minute = startOfMinute(now)
  // With no ticks the first sign of an edit can be Vercel's late call for a slot of the new schedule.
  const earliest = Math.max(
    entry.timekeeping.lastTickAt,
    state.vercelSeenAt ?? 0,
    now - vercelWindowMs(job.cadence, job.cadence.latest(now)),
  )
  const until = Math.max(
    ownerOf(entry) === "vercel" ? Math.min(minute, earliest + 1) : minute,
    state.formerTimings.at(-1)?.until ?? 0,
  )
  const editedAt = (time: number) =>
    update(entry, {
      timing: { schedule: job.schedule, timezone: job.timezone },
      formerTimings: [...state.formerTimings, { ...state.timing, until: time }].slice(-maxFormerTimings),
    })
  // The new schedule's slots before this minute may be older than the edit, so nobody is blamed for them, unless the
  // old schedule left a slot open too.
  const owesOldSlots = timetableOf(editedAt(Math.max(until, minute))).next(state.cursor) < minute
  return owesOldSlots
    ? editedAt(until)
    : update(editedAt(until), { cursor: Math.max(state.cursor, startingCursor(entry)) })
}

/** When a person is told: once per incident, again if it gets worse, and each hour while the job waits for them. */
import { union } from "effect/Array"
import type { Incident, IncidentKind } from "../../../services/cron/JobState.ts"
import { hourMs } from "../../platform/Durations.ts"
import { type Alert, type Entry, update } from "./Entry.ts"

const reminderMs = hourMs
/** An incident that blocks nothing, such as a scheduler that stays away, is repeated this often. */
const repeatMs = 24 * reminderMs

const severity: Record<IncidentKind, number> = { missed: 0, failed: 1, unknown: 2, breaker: 3 }

/** Whether a fault keeps the job from running until someone acts. An idempotent job gets past most by itself. */
export const isBlocked = ({ job, state: { active, halt } }: Pick<Entry, "job" | "state">): boolean =>
  halt?.by === "unguarded" || (!job.idempotent && (active?.stuck !== undefined || halt?.by === "breaker"))

const alert = (
  entry: Entry,
  { kind, since, slot, cause, blocking, to }: Omit<Alert, "job" | "at" | "reminder">,
  reminder = false,
): Entry => ({
  ...entry,
  alerts: [
    ...entry.alerts,
    { job: entry.job.id, app: entry.job.app, at: entry.now, kind, since, slot, cause, blocking, reminder, to },
  ],
})

/** Whoever has heard of an incident hears the rest of it, even if the job's routes change meanwhile. */
const receiversOf = ({ job, state }: Entry): ReadonlyArray<string> => union(state.incident?.to ?? [], job.alerts)

export const raise = (entry: Entry, kind: IncidentKind, slot: number, cause: string): Entry => {
  const { incident: open, deletedAt } = entry.state
  if (deletedAt !== undefined) return entry
  const blocking = isBlocked(entry)
  const isNews = !open || open.acknowledged || severity[kind] > severity[open.kind] || (blocking && !open.blocking)
  if (!isNews && entry.now < open.alertedAt + repeatMs) {
    return update(entry, {
      incident: kind === open.kind ? { ...open, slot, cause, latestCause: undefined } : { ...open, latestCause: cause },
    })
  }
  const incident: Incident = {
    kind,
    since: open?.since ?? entry.now,
    slot,
    cause,
    alertedAt: entry.now,
    blocking,
    to: receiversOf(entry),
  }
  return alert(update(entry, { incident }), incident, !isNews)
}

export const recover = (entry: Entry, slot: number): Entry => {
  const { incident } = entry.state
  if (incident === undefined || isBlocked(entry)) return entry
  const recovered = {
    kind: "recovered",
    since: incident.since,
    slot,
    cause: "A run succeeded",
    blocking: false,
    to: incident.to,
  } as const
  return alert(update(entry, { incident: undefined }), recovered)
}

/** For a job that is deleted or cleared, so that an outage which counts it can end. */
export const closeIncident = (entry: Entry): Entry => {
  const { incident } = entry.state
  return incident ? alert(update(entry, { incident: undefined }), { ...incident, kind: "closed" }) : entry
}

/**
 * An operator has acted. The incident lasts until a good run, but a pager's alert ends as soon as the job no longer
 * waits for a person, or `hasResolvedRun`. The next fault opens it again.
 */
export const acknowledge = (entry: Entry, hasResolvedRun = false): Entry => {
  const { incident: open } = entry.state
  if (open === undefined) return entry
  const endsPage = (open.blocking || hasResolvedRun) && !isBlocked(entry)
  const incident = { ...open, acknowledged: true, blocking: open.blocking && !endsPage }
  const acknowledged = update(entry, { incident })
  return endsPage ? alert(acknowledged, { ...incident, kind: "resolved" }) : acknowledged
}

export const reminderAt = (entry: Entry): number =>
  entry.state.incident && isBlocked(entry) ? entry.state.incident.alertedAt + reminderMs : Infinity

export const remind = (entry: Entry): Entry => {
  const { run, stuck } = entry.state.active ?? {}
  // A job that was deleted and put again, or renamed, can have an unresolved operation that nobody has been told of.
  if (run && stuck && !entry.state.incident && isBlocked(entry)) {
    return raise(entry, stuck === "failed" ? "failed" : "unknown", run.slot, run.cause ?? stuck)
  }
  if (entry.state.incident === undefined || entry.now < reminderAt(entry)) return entry
  const incident = { ...entry.state.incident, alertedAt: entry.now, blocking: true, to: receiversOf(entry) }
  return alert(update(entry, { incident }), incident, true)
}

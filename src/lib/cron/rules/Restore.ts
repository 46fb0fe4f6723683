/** What a restore makes of one job. The ledger that was backed up went on afterwards, and nobody knows what it did. */
import { BackupHeader, SavedState } from "../../../services/cron/Backup.ts"
import type { CatalogJob } from "../../../services/cron/Catalog.ts"
import type { Holds } from "../../../services/cron/Holds.ts"
import { initialState, type JobState } from "../../../services/cron/JobState.ts"
import { ended, Run } from "../../../services/cron/Run.ts"
import { cadenceOf } from "../Cadence.ts"
import { withWindow } from "./Holds.ts"
import { earlyToleranceMs } from "./Timetable.ts"

/** A fencing token must never come twice, so the count skips more than the lost ledger can have given out. */
const skippedTokens = (elapsedMs: number): number => 1_000_000 + Math.ceil(Math.max(0, elapsedMs) / 1000)

const mayHaveRun = { outcome: "unknown", cause: "It may have run between the backup and its restore" } as const

/** A job that the new ledger has had for a while keeps its definition, its run, and what an operator has done to it. */
const keptOf = (live: JobState, saved: SavedState, isRuntime: boolean): Partial<JobState> => ({
  active: live.active ?? saved.active,
  claim: live.claim,
  released: live.released,
  keyed: live.keyed,
  lastAction: live.lastAction,
  lastSlot: live.lastSlot === undefined ? saved.lastSlot : Math.max(live.lastSlot, saved.lastSlot ?? 0),
  ...(live.ownerSince !== undefined && { owner: live.owner, ownerSince: live.ownerSince, transfer: live.transfer }),
  ...(live.stoppedAt !== undefined && { stoppedAt: live.stoppedAt, stoppedWithAll: live.stoppedWithAll }),
  ...(live.halt && { halt: live.halt, incident: live.incident }),
  ...(live.stops && { stops: live.stops }),
  deletedAt: live.deletedAt,
  ...(isRuntime && { timing: live.timing, watched: live.watched }),
})

export interface Restoring {
  readonly saved: SavedState
  /** Undefined if the ledger has no such job. */
  readonly live: JobState | undefined
  /** Undefined if the job is no longer in the jobs file. */
  readonly job: CatalogJob | undefined
  readonly takenAt: number
  readonly now: number
}

export const restoredState = ({ saved, live, job, takenAt, now }: Restoring): JobState => {
  const state = { ...initialState(saved.timing), ...saved, ...(live && keptOf(live, saved, job?.source === "api")) }
  const cadence = cadenceOf(state.timing.schedule, state.timing.timezone)
  // The gate admits another scheduler's call a little before its slot.
  const next = (job?.cadence ?? cadence).next(now)
  const isNear = job?.source === "file" && job.fenced && next - now <= earlyToleranceMs(job.cadence, next)
  const through = Math.max(isNear ? next : now, takenAt, state.lastSlot ?? 0)
  const last = cadence.latest(through)
  // A single call that was deleted may have been put again.
  const mayHaveBeenSent = (saved.watched || job?.at !== undefined) && last > state.cursor
  const fencingToken = Math.max(saved.fencingToken + skippedTokens(now - takenAt), live?.fencingToken ?? 0)
  return {
    ...state,
    fencingToken,
    restored: { takenAt, through },
    cursor: Math.max(state.cursor, live?.cursor ?? 0, through),
    gaps: [...state.gaps, ...(mayHaveBeenSent ? [{ after: state.cursor, through: last, ...mayHaveRun }] : [])],
    // The outage that it may have been part of is not restored, and each job would say by itself that it has recovered.
    incident: (state.halt && state.halt.by !== "operator") || job?.at !== undefined ? state.incident : undefined,
  }
}

/** A deleted job that is put back is stopped if it was. */
export const stopsOf = ({ stoppedAt, stoppedWithAll, halt, stops }: SavedState): Partial<JobState> => ({
  ...(stoppedAt !== undefined && { stoppedAt, stoppedWithAll }),
  ...(halt?.by === "operator" && { halt }),
  ...(stops && { stops }),
})

/** Only the run of the operation that the gate holds can still end. */
export const restoredRun = ({ active }: JobState, run: Run): Run =>
  run.outcome === "running" && run.slot !== active?.run.slot
    ? ended(run, { outcome: "unknown", cause: "It was under way when the backup was taken" }, null)
    : run

/** What has been decided in this ledger stands. */
export const restoredHolds = (holds: Holds, { windows, stops }: BackupHeader, now: number): Holds =>
  windows
    .filter(({ id }) => !holds.windows.some((known) => known.id === id))
    .reduce<Holds>((all, window) => withWindow(all, window, now), {
      ...holds,
      stops: { ...stops, ...holds.stops },
      restoredAt: now,
    })

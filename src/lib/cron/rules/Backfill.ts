/** Which slots a backfill may send. */
import type { BackfillPlan } from "../../../services/cron/api/Views.ts"
import { isFault, passedOver, Run } from "../../../services/cron/Run.ts"
import { dayMs } from "../../platform/Durations.ts"
import { type Entry, predatesRestore, update } from "./Entry.ts"
import { maxGrants } from "./Outcomes.ts"
import { timetableOf } from "./Timetable.ts"

/** Both ends are included. */
export interface SlotRange {
  readonly from: number
  readonly to: number
}

/** A slot that may have run is sent again only if the job is idempotent, and then only if it did not succeed. */
export const canBackfill = ({ job, state }: Entry, run: Run): boolean =>
  run.trigger !== "manual" &&
  !predatesRestore({ job, state }, run.slot) &&
  ![state.active?.run, state.claim?.run, ...state.grants].some((other) => other?.slot === run.slot) &&
  (!run.mayHaveRun || (job.idempotent && isFault(run.outcome) && run.reason === undefined))

/** Before the gate saw the other scheduler or Pawl took the job, a slot may have run with no fence. */
const fencedSince = ({ job, state }: Entry): number =>
  job.fenced && job.source === "file" ? (state.vercelFirstSeenAt ?? state.ownerSince ?? 0) : 0

/** Where the gap starts that ends with this run, if one does. */
export const gapStart = (entry: Entry, { slot, startedAt }: Run): number | undefined => {
  const gap = startedAt === null ? entry.state.gaps.find(({ through }) => through === slot) : undefined
  const first = gap && timetableOf(entry).next(Math.max(gap.after, entry.state.floor - 1))
  return first === slot ? undefined : first
}

/** The last day, or the last slot of a job that runs less often. */
export const defaultStart = (entry: Entry, to: number): number =>
  Math.max(0, Math.min(to - dayMs, timetableOf(entry).latest(to)))

/** The parts of a range for which Pawl knows whether any scheduler ran the job. */
export const witnessedIn = (entry: Entry, range: SlotRange, runs: ReadonlyArray<Run>): Array<SlotRange> =>
  [
    ...runs.map(({ slot, reason }) => ({ from: slot, to: slot, reason })),
    ...entry.state.gaps.map(({ after, through, reason }) => ({ from: after + 1, to: through, reason })),
  ]
    .filter(({ reason }) => reason !== "owner")
    .map(({ from, to }) => ({ from: Math.max(from, range.from, fencedSince(entry)), to: Math.min(to, range.to) }))
    .filter(({ from, to }) => from <= to)

/** `runs` has every record within `ranges`. */
export const planBackfill = (
  entry: Entry,
  ranges: ReadonlyArray<SlotRange>,
  runs: ReadonlyArray<Run>,
): BackfillPlan => {
  const { cursor, grants, watched, restored } = entry.state
  const floor = Math.max(entry.state.floor, restored ? restored.through + 1 : 0)
  const timetable = timetableOf(entry)
  const bySlot = new Map(runs.map((run) => [run.slot, run]))
  const slots: Array<number> = []
  let [after, alreadyRan, more] = [Math.max(floor, entry.job.at ?? 0) - 1, 0, false]
  for (const { from, to } of ranges.toSorted((a, b) => a.from - b.from)) {
    // Later slots are still the schedule's to send.
    const through = Math.min(to, watched ? cursor : entry.now)
    for (let slot = timetable.next(Math.max(after, from - 1)); slot <= through && !more; slot = timetable.next(slot)) {
      if (!canBackfill(entry, bySlot.get(slot) ?? passedOver(slot, { outcome: "missed" }))) alreadyRan++
      else if (slots.length + grants.length < maxGrants) slots.push(slot)
      else more = true
      after = slot
    }
  }
  const witnessed = witnessedIn(entry, { from: 0, to: Infinity }, runs)
  return {
    slots,
    alreadyRan,
    unwitnessed: slots.filter((slot) => !witnessed.some(({ from, to }) => from <= slot && slot <= to)).length,
    trimmedBefore: ranges.some(({ from }) => from < floor) ? floor : null,
    more,
  }
}

/** A slot that gets a record of its own leaves its gap. */
export const splitGap = (entry: Entry, slot: number): Entry => {
  const { gaps } = entry.state
  const gap = gaps.find(({ after, through }) => after < slot && slot <= through)
  if (gap === undefined) return entry
  const parts = [
    { ...gap, through: timetableOf(entry).latest(slot - 1) },
    { ...gap, after: slot },
  ].filter(({ after, through }) => after < through)
  return update(entry, { gaps: gaps.flatMap((each) => (each === gap ? parts : each)) })
}

/** What keeps operators from repeating an action, or from undoing each other's: keys, revisions and named stops. */
import type { Operator } from "../../../services/cron/api/Auth.ts"
import type { JobState, KeyedAction, Stop } from "../../../services/cron/JobState.ts"
import { dayMs } from "../../platform/Durations.ts"
import type { Action } from "./Actions.ts"
import { type Entry, update } from "./Entry.ts"

const keyLifetimeMs = dayMs
const maxKeys = 50
const maxStops = 5

/** Changes with each operator's action, and when a fault stops the job. A run does not change it. */
export const revisionOf = ({ lastAction, halt }: JobState): string =>
  `${lastAction?.number ?? 0}-${(halt?.at ?? 0).toString(36)}`

/** A stop is never refused: whatever else has happened, it does no harm. */
export const isOutdated = ({ state }: Entry, { kind }: Action, { seen }: Operator): boolean =>
  seen !== undefined && seen !== revisionOf(state) && kind !== "stop" && kind !== "stop-all"

/** The earlier action that this one repeats. One request may take several kinds of action, as a handover does. */
export const repeatOf = ({ state }: Entry, kind: Action["kind"], { key }: Operator): KeyedAction | undefined =>
  state.keyed?.find((each) => each.key === key && each.kind === kind)

export const forgetOldKeys = (entry: Entry): Entry => {
  const { keyed } = entry.state
  const isLive = ({ at }: KeyedAction) => entry.now - at < keyLifetimeMs
  if (keyed === undefined || keyed.every(isLive)) return entry
  return update(entry, { keyed: keyed.some(isLive) ? keyed.filter(isLive) : undefined })
}

const isStopped = ({ stoppedAt, halt }: JobState): boolean => stoppedAt !== undefined || halt !== undefined

/** Whether somebody else has stopped the job on purpose. Stops that 0.1.0 stored have no name, and count as such. */
export const isStoppedByOthers = ({ state: { stops, stoppedAt, halt } }: Entry, name: string): boolean =>
  stops ? stops.some(({ by }) => by !== name) : stoppedAt !== undefined || halt?.by === "operator"

/** An app pauses and resumes its own jobs as a matter of course, and must not lift a stop by whoever is on call. */
export const liftsOperatorsStop = ({ state }: Entry, { kind }: Action, { name, role }: Operator): boolean =>
  role === "scheduler" &&
  (kind === "resume" || kind === "resume-all") &&
  (state.stops ?? []).some(
    ({ by, byScheduler, withAll }) => !byScheduler && by !== name && (kind === "resume" || withAll),
  )

/**
 * What is left of a job's stops once it is deleted: those that an operator made by name. A stop of every job is applied
 * anew if it still holds. Undefined if there are none.
 */
export const operatorsStops = ({
  stops = [],
  stoppedAt,
  stoppedWithAll,
  halt,
}: JobState): Partial<JobState> | undefined => {
  const kept = stops.filter(({ byScheduler, withAll }) => !byScheduler && !withAll)
  if (kept.length === 0) return undefined
  return {
    stops: kept,
    ...(stoppedAt !== undefined && !stoppedWithAll && { stoppedAt, stoppedWithAll }),
    ...(halt && !halt.withAll && { halt: { by: "operator", at: halt.at } }),
  }
}

const stopsAfter = (
  before: Entry,
  { state, now }: Entry,
  action: Action,
  { name: by, role }: Operator,
): JobState["stops"] => {
  if (!isStopped(state)) return undefined
  const { stops = [] } = state
  // An app's pause replaces its earlier ones, so that no number of them pushes an operator's stop off the list.
  const replaces = (stop: Pick<Stop, "note" | "withAll">, earlier: Stop) =>
    role === "scheduler"
      ? earlier.byScheduler && earlier.withAll === stop.withAll
      : earlier.by === by && earlier.note === stop.note
  const add = (stop: Pick<Stop, "note" | "withAll">) =>
    [
      ...stops.filter((each) => !replaces(stop, each)),
      { by, at: now, ...stop, ...(role === "scheduler" && { byScheduler: true as const }) },
    ].slice(-maxStops)
  if (action.kind === "stop") return add({ note: action.note })
  if (action.kind === "stop-all") return add({ note: action.note, withAll: true })
  if (action.kind === "reconcile" && !isStopped(before.state)) return add({ note: action.note })
  const left = action.kind === "resume-all" ? stops.filter(({ withAll }) => !withAll) : stops
  return left.length > 0 ? left : undefined
}

/** The slots that an action put in the queue. A manual run may have joined one that was waiting. */
export const slotsQueued = ({ state }: Entry, action: Action): ReadonlyArray<number> | undefined => {
  if (action.kind === "backfill") return action.slots
  if (action.kind !== "run") return undefined
  return state.grants.flatMap(({ slot, trigger, retry }) => (trigger === "manual" && !retry ? [slot] : [])).slice(0, 1)
}

/** Writes down an action that was accepted, and led from `before` to `after`. */
export const noteAction = (before: Entry, after: Entry, action: Action, operator: Operator): Entry => {
  const { name, key } = operator
  const { keyed = [], lastAction } = after.state
  const [{ kind }, at] = [action, after.now]
  return update(after, {
    stops: stopsAfter(before, after, action, operator),
    ...(key !== undefined && {
      keyed: [...keyed, { key, kind, at, slots: slotsQueued(after, action) }].slice(-maxKeys),
    }),
    ...(kind !== "probe" && { lastAction: { number: (lastAction?.number ?? 0) + 1, kind, by: name, at } }),
  })
}

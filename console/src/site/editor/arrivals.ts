/** Changes that reached the screen from the site, and were not typed here. */
import * as Equal from "effect/Equal"
import { type Edited, fieldAt, type Key, keysOf, labelOf, valueAt } from "./edits.ts"

export interface ValueChange {
  readonly key: Key
  readonly label: string
  readonly before: unknown
  readonly after: unknown
}

export interface Arrival {
  /** Rises with each arrival. */
  readonly number: number
  readonly by: string
  readonly at: number
  readonly changes: ReadonlyArray<ValueChange>
}

/** Each holds whole texts. Earlier changes are in the history. */
const arrivalsKept = 20

const changesOf = (before: Edited, after: Edited): ReadonlyArray<ValueChange> => {
  const isDatedByPublish = valueAt(before, "date") === null && after.document?.liveUrl !== before.document?.liveUrl
  return keysOf(after)
    .filter((key) =>
      key === "date" ? !isDatedByPublish : Boolean(fieldAt(before, key)) === Boolean(fieldAt(after, key)),
    )
    .map((key) => ({ key, label: labelOf(after, key), before: valueAt(before, key), after: valueAt(after, key) }))
    .filter((change) => !Equal.equals(change.before, change.after))
}

/** Adds an arrival if the screen shows something else `after` than it did `before`. */
export const withArrival = (
  arrivals: ReadonlyArray<Arrival>,
  by: string,
  before: Edited,
  after: Edited,
): ReadonlyArray<Arrival> => {
  const changes = changesOf(before, after)
  if (changes.length === 0) return arrivals
  const number = (arrivals.at(-1)?.number ?? 0) + 1
  return [...arrivals, { number, by, at: Date.now(), changes }].slice(-arrivalsKept)
}

/** An action was meant for what the screen showed before these arrived. */
export class Overtaken extends Error {
  constructor() {
    super("Someone changed this just now. Read what they changed, then try again.")
  }
}

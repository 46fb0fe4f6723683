/** An idempotent job's open breaker lets a slot through after a while. If that one fails too, it opens for longer. */
import { minuteMs } from "../../platform/Durations.ts"
import { accountBefore } from "./Accounting.ts"
import { type Entry, update } from "./Entry.ts"
import { breakerSlots } from "./Outcomes.ts"

const openMinutes = [1, 2, 4, 8]
const longestOpenMinutes = 15

export const probeAt = ({ job, state: { halt, failures } }: Entry): number =>
  job.idempotent && halt?.by === "breaker"
    ? halt.at + (openMinutes[failures - breakerSlots] ?? longestOpenMinutes) * minuteMs
    : Infinity

/** The count of failures stays, so one more opens the breaker again, and a success clears it. */
export const reviewBreaker = (entry: Entry): Entry => {
  const time = probeAt(entry)
  return entry.now < time ? entry : update(accountBefore(entry, time), { halt: undefined })
}

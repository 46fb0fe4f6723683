/** Alarms keep time, and ticks give permission. Each shard stores what it knows of both. */
import { minuteMs } from "../../platform/Durations.ts"

export interface Timekeeping {
  readonly lastTickAt: number
  /** Nothing is claimed after this. No alarm extends it, so dispatch ends by itself once the trigger is removed. */
  readonly leaseUntil: number
  /** Senders have been woken for all that falls due up to this time. */
  readonly wokenThrough: number
  /** Recent times in which neither a tick nor an alarm under a lease came, oldest first. */
  readonly pauses: ReadonlyArray<{ readonly after: number; readonly until: number }>
}

export const neverTicked: Timekeeping = { lastTickAt: 0, leaseUntil: 0, wokenThrough: 0, pauses: [] }

export const dispatchLeaseMs = 15 * minuteMs
/** The alarm rings this long before a slot, so that rows are read and senders are running when it comes. */
export const leadMs = 1000
/** Senders stay for work that is this near. While any waits, the alarm wakes them again at this interval. */
export const lookaheadMs = 3000

const longPauseMs = 2 * minuteMs
const keptPauses = 10

export const longPauses = ({ pauses }: Timekeeping): Timekeeping["pauses"] =>
  pauses.filter(({ after, until }) => until - after > longPauseMs)

/** Notes that senders are being woken now. Of the short pauses between ticks, only the last is kept. */
export const noteWaking = (time: Timekeeping, now: number): Timekeeping => {
  const long = longPauses(time).slice(-keptPauses)
  const pauses = now > time.wokenThrough + leadMs ? [...long, { after: time.wokenThrough, until: now }] : time.pauses
  return { ...time, pauses, wokenThrough: now + lookaheadMs }
}

/** When senders were first woken for work that fell due at `dueAt`. */
export const wokenAt = ({ wokenThrough, pauses }: Timekeeping, dueAt: number): number =>
  dueAt > wokenThrough ? Infinity : (pauses.find(({ after, until }) => after < dueAt && dueAt <= until)?.until ?? dueAt)

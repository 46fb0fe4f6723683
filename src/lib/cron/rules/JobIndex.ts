/** The columns by which a shard finds a job without reading its state. They follow from the state and the definition. */
import { defaultTimeoutSeconds } from "../../../services/cron/JobsFile.ts"
import type { JobIndex } from "../../../services/cron/LedgerStore.ts"
import { hourMs, minuteMs } from "../../platform/Durations.ts"
import { attentionOf } from "../views/Summary.ts"
import { nextDueAt, readyAt } from "./Claims.ts"
import { type Entry, ownerOf } from "./Entry.ts"
import { windowAt } from "./Holds.ts"
import { nextReviewAt } from "./Review.ts"

/** Every job with something ahead of it is in one queue: one of these three, or one of its app's send queues. */
export const runningQueue = "running"
export const reviewQueue = "review"
/** Jobs that would be sent but for a maintenance window. All are reviewed when the windows change. */
export const heldQueue = "held"

/** The more often a job runs, the sooner it loses its slot to the next, so the sooner it is sent. */
const intervalLimits = [minuteMs, 15 * minuteMs, 6 * hourMs, Infinity]

export const isLong = ({ job, state }: Pick<Entry, "job" | "state">): boolean =>
  job.timeoutSeconds > defaultTimeoutSeconds || (state.lastDurationMs ?? 0) > minuteMs

const sendQueue = (app: string, priority: number, long: boolean): string => `${app}/${priority}${long ? "/long" : ""}`

/** In the order in which they are served. */
export const sendQueues = (app: string, { withLong } = { withLong: true }): Array<string> =>
  intervalLimits.flatMap((_, priority) => [
    sendQueue(app, priority, false),
    ...(withLong ? [sendQueue(app, priority, true)] : []),
  ])

export const isSendQueue = (queue: string | null): boolean => queue?.includes("/") ?? false

/** A job that missed a slot will most likely run its next, and one that fails will not. */
export const ranks = { critical: 0, warning: 1, missed: 2, notice: 3, none: 4 }

export const unlisted: JobIndex = {
  app: null,
  path: null,
  owner: null,
  rank: null,
  queue: null,
  dueAt: null,
  reviewAt: null,
}

const queueOf = (entry: Entry, reviewAt: number): readonly [queue: string | null, dueAt: number | null] => {
  const { job, state, now } = entry
  const window = windowAt(entry, now)
  const sendAt = readyAt(window ? { ...entry, windows: [] } : entry)
  if (window && sendAt < window.until) {
    const slotAt = nextDueAt(entry)
    return [heldQueue, Math.min(window.until, reviewAt, slotAt > now ? slotAt : Infinity)]
  }
  if (sendAt < Infinity && sendAt <= reviewAt) {
    const priority = intervalLimits.findIndex((limit) => job.cadence.intervalMs <= limit)
    return [sendQueue(job.app, priority, isLong(entry)), sendAt]
  }
  const isRunning = state.claim !== undefined || (state.active !== undefined && !state.active.stuck)
  return reviewAt < Infinity ? [isRunning ? runningQueue : reviewQueue, reviewAt] : [null, null]
}

export const indexOf = (entry: Entry): JobIndex => {
  const { job, state, now } = entry
  const next = nextReviewAt(entry)
  // A review that is overdue and changed nothing must not be repeated in a tight loop.
  const reviewAt = next > now ? next : now + minuteMs
  const [queue, dueAt] = queueOf(entry, reviewAt)
  const timing = { queue, dueAt, reviewAt: reviewAt < Infinity ? reviewAt : null }
  if (state.deletedAt !== undefined) return { ...unlisted, ...timing }
  const attention = attentionOf(entry)
  return {
    app: job.app,
    path: job.path,
    owner: ownerOf(entry),
    rank: attention && ranks[attention.kind === "missed" ? "missed" : attention.severity],
    ...timing,
  }
}

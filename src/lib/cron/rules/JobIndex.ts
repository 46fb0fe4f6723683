/** The columns by which a shard finds a job without reading its state. They follow from the state and the definition. */
import { defaultTimeoutSeconds } from "../../../services/cron/JobsFile.ts"
import type { JobIndex } from "../../../services/cron/LedgerStore.ts"
import { hourMs, minuteMs } from "../../platform/Durations.ts"
import { attentionOf } from "../views/Summary.ts"
import { readyAt } from "./Claims.ts"
import { type Entry, ownerOf } from "./Entry.ts"
import { nextReviewAt } from "./Review.ts"

/** Every job with something ahead of it is in one queue: one of these two, or one of its app's send queues. */
export const runningQueue = "running"
export const reviewQueue = "review"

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

export const indexOf = (entry: Entry): JobIndex => {
  const { job, state, now } = entry
  const next = nextReviewAt(entry)
  // A review that is overdue and changed nothing must not be repeated in a tight loop.
  const reviewAt = next > now ? next : now + minuteMs
  const sendAt = readyAt(entry)
  const isRunning = state.claim !== undefined || (state.active !== undefined && !state.active.stuck)
  const [queue, dueAt] =
    sendAt < Infinity && sendAt <= reviewAt
      ? [
          sendQueue(
            job.app,
            intervalLimits.findIndex((limit) => job.cadence.intervalMs <= limit),
            isLong(entry),
          ),
          sendAt,
        ]
      : reviewAt < Infinity
        ? [isRunning ? runningQueue : reviewQueue, reviewAt]
        : [null, null]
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

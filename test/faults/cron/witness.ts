/** Watches the app's handlers and the ledger's answers, and notes each breach of promises 1 and 2. */
import * as Result from "effect/Result"
import { parseCadence } from "../../../src/lib/cron/Cadence.ts"
import { minute } from "../../support/cron.ts"

export const clockTime = (time: number) => new Date(time).toISOString().slice(11, 23)

/** More than any ledger's clock is ahead or behind. */
const maxSkewMs = 10_000

const watchJob = ({ id, idempotent, at, jitterSeconds = 0 }, { fenced, breach, windows, now }) => {
  const [started, succeeded, confirmed] = [new Set<number>(), new Set<number>(), new Set<number>()]
  /** Operations that nobody has completed or resolved, and the slots of all. */
  const [unresolved, slots] = [new Set<string>(), new Map<string, number>()]
  const stoppedAtFirstAsk = new Map<string, boolean>()
  const firstAskedAt = new Map<string, number>()
  let [isStopped, resumes, fencingToken] = [false, 0, 0]
  /** When the ledger was last lost and restored, and the slots that had run or been admitted by then. */
  let [restoredAt, forgotten] = [-Infinity, new Set<number>()]
  const isInWindow = (first: number, last = first) =>
    [...windows.values()].some(
      ({ job, from, until }) => (job ?? id) === id && from + maxSkewMs <= first && last < until - maxSkewMs,
    )
  const wrong = (slot: number, text: string) => breach(`${id} ${clockTime(slot)} ${text}`)

  const admitted = (operation: string, reply) => {
    if (slots.has(operation)) return
    if (stoppedAtFirstAsk.get(operation) && isStopped) wrong(reply.slot, "was admitted while stopped")
    if (isInWindow(firstAskedAt.get(operation), now())) wrong(reply.slot, "was admitted in a maintenance window")
    if (reply.slot <= restoredAt && reply.slot % 1000 === 0) wrong(reply.slot, "was admitted after a restore")
    if (!idempotent && unresolved.size > 0) wrong(reply.slot, "was admitted beside an unresolved operation")
    if (!idempotent && [...slots.values()].includes(reply.slot)) wrong(reply.slot, "was admitted twice")
    if (reply.fencingToken <= fencingToken) wrong(reply.slot, "got a fencing token that is not the highest")
    fencingToken = reply.fencingToken
    slots.set(operation, reply.slot)
    unresolved.add(operation)
  }

  return {
    started,
    /** A stop or an operation may be newer than the backup, and so be gone. */
    restored: (time: number) => {
      ;[restoredAt, forgotten] = [time, new Set([...started, ...slots.values()])]
      ;[isStopped, resumes] = [false, resumes + 1]
      unresolved.clear()
    },
    isForgotten: (slot: number) => slot <= restoredAt || forgotten.has(slot),
    handlerStarted: (slot: number) => {
      if (confirmed.has(slot) || (started.has(slot) && !idempotent)) wrong(slot, "ran twice")
      if (at && slot !== Date.parse(at)) wrong(slot, "is not the slot of this single call, which may thus run twice")
      started.add(slot)
    },
    handlerSucceeded: (slot: number) => void succeeded.add(slot),
    /** A command that fails may have been carried out, so asking is what permits, and only an answer forbids. */
    asked: ({ kind, id: operation, scope }) => {
      if (kind === "acquire" && !stoppedAtFirstAsk.has(operation)) stoppedAtFirstAsk.set(operation, isStopped)
      if (kind === "acquire" && !firstAskedAt.has(operation)) firstAskedAt.set(operation, now())
      if (["complete", "resolve", "reconcile"].includes(kind)) unresolved.delete(operation)
      if (kind === "reconcile" || (kind === "resume" && scope !== "ledger")) [isStopped, resumes] = [false, resumes + 1]
      const resumesBefore = resumes
      return (reply) => {
        if (!reply.ok) return
        if (kind === "acquire") admitted(operation, reply)
        if (kind === "complete") confirmed.add(slots.get(operation))
        if (kind === "stop" && scope !== "ledger" && resumes === resumesBefore) isStopped = true
      }
    },
    checkHistory: (runs) => {
      for (const { slot, outcome, reason, mayHaveRun, startedAt } of runs) {
        if (startedAt && isInWindow(startedAt)) wrong(slot, "was started in a maintenance window")
        // The history from before a restore is as the backup had it.
        if (slot <= restoredAt || forgotten.has(slot)) continue
        if (outcome === "missed" && !at && isInWindow(slot, slot + jitterSeconds * 1000)) {
          wrong(slot, "reads missed in a maintenance window")
        }
        const denies = !mayHaveRun || outcome === "skipped" || outcome === "missed"
        if (started.has(slot) && denies) wrong(slot, `ran, yet reads ${outcome} and can be backfilled: ${!mayHaveRun}`)
        if (outcome === "ok" && !(fenced ? confirmed.has(slot) || succeeded.has(slot) : succeeded.has(slot))) {
          wrong(slot, "reads ok, and its handler did not succeed")
        }
        if (confirmed.has(slot) && outcome !== "ok") wrong(slot, `was completed, yet reads ${outcome}`)
        if (outcome === "skipped" && reason === undefined) wrong(slot, "was skipped with no reason")
      }
    },
  }
}

export const makeWitness = (jobs, fenced: boolean, now: () => number) => {
  const breaches: Array<string> = []
  const breach = (text: string) => void breaches.push(text)
  /** The times for which every shard is known to have had each window. */
  const windows = new Map<string, { job: string | null; from: number; until: number }>()
  const watches = new Map(jobs.map((job) => [job.id, watchJob(job, { fenced, breach, windows, now })]))
  const endWindow = (window) => void (window.until = Math.min(window.until, now()))
  const deployments: Array<{ isActive: boolean; schedules: Record<string, string> }> = []
  const redefinedAt = new Map<string, number>()
  const ticks: Array<{ at: number; deployment: number }> = []

  /** The Worker learns of a deploy at a tick, so a slot is owed if all the deploys between its ticks agree on it. */
  const isOwed = (job: string, slot: number) => {
    if (slot <= (redefinedAt.get(job) ?? 0) || deployments[0].schedules[job] === undefined) return false
    const before = ticks.findLast(({ at }) => at <= slot)
    const [first, later] = [slot, slot + minute].map((time) => ticks.find(({ at }) => at >= time))
    if (!before || !first || !later) return false
    const upTo = ({ deployment }) => deployments.slice(before.deployment, deployment + 1)
    const isDue = ({ schedules }) => Result.getOrThrow(parseCadence(schedules[job])).next(slot - 1) === slot
    return upTo(first).every(({ isActive }) => isActive) && upTo(later).every(isDue)
  }

  return {
    breaches,
    breach,
    of: (job: string) => watches.get(job),
    deployed: (deployment) => void deployments.push(deployment),
    /** A put or delete that failed may have been carried out, so no slot is owed up to `time`. */
    redefined: (job: string, time: number) => void redefinedAt.set(job, time),
    /** Gives what to call once the window is confirmed. */
    askedForWindow: ({ id, job, from, until }) => {
      const window = { job, from: Infinity, until }
      windows.set(id, window)
      return () => void (window.from = Math.max(from, now()))
    },
    askedToEndWindow: (id: string) => endWindow(windows.get(id)),
    /** `time` is by the ledger's clock. */
    restored: (time: number) => {
      for (const window of windows.values()) endWindow(window)
      for (const watch of watches.values()) watch.restored(time)
    },
    ticked: (at: number) => void ticks.push({ at, deployment: deployments.length - 1 }),
    /** Every slot in [from, through], and every slot that ran, has ended with an outcome. */
    checkAccounts: (job: string, runs, from: number, through: number) => {
      const outcomes = new Map(runs.map(({ slot, outcome }) => [slot, outcome]))
      const minutes = Array.from({ length: (through - from) / minute + 1 }, (_, index) => from + index * minute)
      const ran = [...watches.get(job).started].filter((slot) => slot >= from)
      for (const slot of [...minutes.filter((each) => isOwed(job, each)), ...ran]) {
        const outcome = outcomes.get(slot) ?? (watches.get(job).isForgotten(slot) ? "forgotten" : "vanished")
        if (outcome === "vanished" || outcome === "running") breach(`${job} ${clockTime(slot)} ended as ${outcome}`)
      }
    },
  }
}

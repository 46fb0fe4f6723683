/** A job's runs, and its page. */
import * as Effect from "effect/Effect"
import { nextSlots } from "../../../lib/cron/Cadence.ts"
import { clearedAt } from "../../../lib/cron/rules/Definitions.ts"
import { drainDeadline, type Entry, otherSchedulerOf, ownerOf, unstoredRuns } from "../../../lib/cron/rules/Entry.ts"
import { slotsBack, timetableOf } from "../../../lib/cron/rules/Timetable.ts"
import { summaryOf } from "../../../lib/cron/views/Summary.ts"
import type { History, JobDetail, RunView } from "../../../services/cron/api/Views.ts"
import type { Operation } from "../../../services/cron/JobState.ts"
import { LedgerStore } from "../../../services/cron/LedgerStore.ts"
import { passedOver, type Run } from "../../../services/cron/Run.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"

const viewOf = ({ job }: Entry, run: Run): RunView => ({
  ...run,
  latenessMs:
    run.startedAt === null || run.trigger === "manual"
      ? null
      : run.startedAt - run.slot - (run.scheduler === "cloudflare" ? job.jitterMs : 0),
  durationMs: run.startedAt === null || run.endedAt === null ? null : run.endedAt - run.startedAt,
})

/** The ranges of slots that have no record of their own. */
const unrecorded = (entry: Entry) => {
  const { gaps, cursor } = entry.state
  if (entry.job.mode !== "active" || ownerOf(entry) !== "vercel") return gaps
  const cause = `${otherSchedulerOf(entry)} owns the job, and no call has been admitted yet`
  return [...gaps, { after: cursor, through: entry.now, outcome: "skipped", reason: "owner", cause } as const]
}

export const historyOf = Effect.fnUntraced(function* (entry: Entry, limit: number, before = Infinity) {
  const through = Math.min(before - 1, Number.MAX_SAFE_INTEGER)
  const stored = yield* (yield* LedgerStore).runs(entry.job.id, { after: -1, through, limit: limit + 1 })
  const implied = unrecorded(entry).flatMap(({ after, through: end, ...verdict }) =>
    slotsBack(timetableOf(entry), Math.max(after, entry.state.floor - 1), Math.min(end, through), limit + 1).map(
      (slot) => passedOver(slot, verdict),
    ),
  )
  const bySlot = new Map([...implied, ...stored, ...unstoredRuns(entry)].map((run) => [run.slot, run]))
  const all = [...bySlot.values()].filter(({ slot }) => slot <= through).sort((a, b) => b.slot - a.slot)
  const runs = all.slice(0, limit).map((run) => viewOf(entry, run))
  return {
    runs,
    otherScheduler: otherSchedulerOf(entry),
    next: all.length > limit ? (runs.at(-1)?.slot ?? null) : null,
  } satisfies History
})

const checklistOf = ({ job }: Entry, { id, admittedAt, stuck }: Operation): Array<string> => [
  stuck === "failed"
    ? "The handler failed part of the way through, so some of its work may be done."
    : "Nobody reported how this run ended. It may have done all of its work, some of it, or none.",
  `In the app's logs, find the request to ${job.path} at ${formatInstant(admittedAt)} (operation ${id}) and confirm that it has ended.`,
  "Compare the app's own records with its providers': what was claimed, sent or charged.",
  "Finish or undo by hand what was left half done. Resolving does not run this slot again.",
]

export const detailOf = Effect.fnUntraced(function* (entry: Entry) {
  const { job, state, now } = entry
  const { active } = state
  const stored = job.hasPayload ? yield* (yield* LedgerStore).payloads([job.id]) : undefined
  const { headers = {}, body } = stored?.get(job.id) ?? job
  return {
    ...summaryOf(entry),
    description: job.description ?? null,
    method: job.method,
    headers,
    ...(body !== undefined && { body }),
    jitterSeconds: job.jitterMs / 1000,
    clearedAt: clearedAt(entry) < Infinity ? clearedAt(entry) : null,
    timeoutSeconds: job.timeoutSeconds,
    drainSeconds: job.drainSeconds,
    retries: job.retryDelaysMs.length,
    catchUp: job.catchUp,
    alerts: job.alerts,
    nextSlots: nextSlots(job.cadence, now, 5),
    lastSlot: state.lastSlot ?? null,
    vercelSeenAt: state.vercelSeenAt ?? null,
    transferTo: state.transfer?.to ?? null,
    operation: active
      ? {
          id: active.id,
          state: active.stuck ?? "running",
          fencingToken: active.fencingToken,
          drainDeadline: drainDeadline(job, active),
          run: viewOf(entry, active.run),
          checklist: checklistOf(entry, active),
        }
      : null,
    queued: state.grants.map(({ slot, trigger, retry }) => ({ slot, trigger, retryAt: retry?.at ?? null })),
    runs: (yield* historyOf(entry, 100)).runs,
  } satisfies JobDetail
})

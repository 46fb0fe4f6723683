/** Compares the calls that the gate admitted from Vercel with the slots of the jobs file. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { RunView, Shadow, ShadowJob } from "../../../services/cron/api/Views.ts"
import { nextSlots, parseCadence } from "../../../lib/cron/Cadence.ts"
import { Catalog } from "../../../services/cron/Catalog.ts"
import type { LedgerInput } from "../../../services/cron/Ledger.ts"
import { hasApp } from "../../../lib/cron/rules/Roles.ts"
import { type Entry, otherSchedulerOf } from "../../../lib/cron/rules/Entry.ts"
import { deadlineOf } from "../../../lib/cron/rules/Timetable.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { inBatches, type Transact } from "./transact.ts"
import { historyOf } from "./history.ts"
import { unknownRouteWarnings } from "./unknownRoutes.ts"

const comparedSlots = 100
/** The histories of thousands of jobs take seconds to read, and a fence waits only ten for the gate. */
const jobsPerBatch = 20

const short = (time: number): string => `${formatInstant(time).slice(0, 16)}Z`

/** How Vercel's expression differs from the job's in the slots to come, if it does. */
const driftFrom = ({ job, now }: Entry, schedule: string): string | undefined => {
  const cadence = Result.getOrUndefined(parseCadence(schedule, job.timezone))
  if (cadence === job.cadence) return undefined
  const intro = `Vercel has "${schedule}" and the jobs file "${job.schedule}".`
  if (cadence === undefined) return intro
  const [theirs, ours] = [nextSlots(cadence, now, 1500), nextSlots(job.cadence, now, 1500)]
  const only = (who: string, slots: Array<number>, others: Array<number>) => {
    const [shared, horizon] = [new Set(others), others.at(-1) ?? 0]
    const own = slots.filter((slot) => slot <= horizon && !shared.has(slot)).slice(0, 2)
    return own.length === 0 ? [] : [`Only ${who} has ${own.map(short).join(", ")}.`]
  }
  const differences = [...only("Vercel", theirs, ours), ...only("the jobs file", ours, theirs)]
  return differences.length === 0 ? undefined : [intro, ...differences].join(" ")
}

type Finding = Pick<ShadowJob, "verdict" | "message">

const unseen = (entry: Entry, appSeenSince: number): Finding => {
  const { job, now } = entry
  const first = Number.isFinite(appSeenSince) ? job.cadence.next(appSeenSince) : Infinity
  return first < now && deadlineOf(entry, first) < now
    ? {
        verdict: "silent",
        message: `${otherSchedulerOf(entry)}'s call for ${short(first)} did not come through the fence, though the app's other jobs do.`,
      }
    : {
        verdict: "waiting",
        message: `No call from ${otherSchedulerOf(entry)} yet. The next slot is ${short(job.cadence.next(now))}.`,
      }
}

const judge = (entry: Entry, runs: ReadonlyArray<RunView>, appSeenSince: number): Finding => {
  if (entry.state.owner === "cloudflare") return { verdict: "handed-over", message: "Pawl owns this job." }
  const last = runs.find(({ scheduler }) => scheduler === "vercel")
  const drift = last?.callerSchedule && driftFrom(entry, last.callerSchedule)
  if (drift) return { verdict: "drift", message: drift }
  if (runs[0]?.outcome === "missed") {
    return {
      verdict: "silent",
      message: `No call from ${otherSchedulerOf(entry)} was admitted for ${short(runs[0].slot)}, the last slot that was due.`,
    }
  }
  if (last === undefined) return unseen(entry, appSeenSince)
  if ((last.startedAt ?? 0) > deadlineOf(entry, last.slot)) {
    const minutes = Math.round((last.latenessMs ?? 0) / 60_000)
    return {
      verdict: "drift",
      message: `${otherSchedulerOf(entry)}'s last call came ${minutes} minutes after its slot. Check the time zone.`,
    }
  }
  const missed = runs.filter(({ outcome }) => outcome === "missed").length
  return missed > 0
    ? {
        verdict: "gaps",
        message: `The schedules agree, but no call from ${otherSchedulerOf(entry)} was admitted for ${missed} of ${runs.length} slots.`,
      }
    : { verdict: "match", message: `${otherSchedulerOf(entry)} has called for every slot.` }
}

const compare = Effect.fnUntraced(function* (entry: Entry, appSeenSince: number) {
  const { runs: all } = yield* historyOf(entry, comparedSlots)
  const runs = all.filter(({ scheduler, outcome }) => scheduler === "vercel" || outcome === "missed")
  const arrivals = runs.filter(({ scheduler }) => scheduler === "vercel")
  return {
    job: entry.job.id,
    ...judge(entry, runs, appSeenSince),
    schedule: entry.job.schedule,
    vercelSchedules: [...new Set(arrivals.flatMap(({ callerSchedule }) => callerSchedule ?? []))],
    expected: runs.length,
    arrived: arrivals.length,
    missing: runs.flatMap(({ outcome, slot }) => (outcome === "missed" ? [slot] : [])).slice(0, 20),
    maxLatenessMs: arrivals.length === 0 ? null : Math.max(...arrivals.map(({ latenessMs }) => latenessMs ?? 0)),
  } satisfies ShadowJob
})

export const shadow = Effect.fnUntraced(function* (transact: Transact, { job: only, apps }: LedgerInput<"shadow">) {
  const seenSince = yield* transact((tx) => tx.shard.store.vercelFirstSeen)
  const wanted = [...(yield* Catalog).jobs.values()].flatMap(({ id, app, fenced }) =>
    fenced && hasApp({ apps }, app) && id === (only ?? id) ? [id] : [],
  )
  const batches = yield* inBatches(transact, wanted, jobsPerBatch, (tx, ids) =>
    Effect.flatMap(tx.load(ids), () =>
      Effect.forEach(
        ids.flatMap((id) => tx.open(id) ?? []),
        (entry) => compare(entry, seenSince.get(entry.job.app) ?? Infinity),
      ),
    ),
  )
  const jobs = batches.flat()
  const strays = only === undefined ? yield* transact((tx) => Effect.succeed(unknownRouteWarnings(tx, { apps }))) : []
  const ok = strays.length === 0 && jobs.every(({ verdict }) => verdict !== "drift" && verdict !== "silent")
  return { ok, jobs, strays } satisfies Shadow
})

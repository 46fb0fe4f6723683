/** Backs up the ledger and restores it, a page at a time, across the shards. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { parseCadence } from "../../lib/cron/Cadence.ts"
import { faultsOfJob } from "../../lib/cron/CheckJob.ts"
import { rootShard } from "../../lib/cron/Shards.ts"
import { sumRestores } from "../../lib/cron/Totals.ts"
import { minuteMs } from "../../lib/platform/Durations.ts"
import { CurrentOperator } from "../../services/cron/api/Auth.ts"
import type { Refusal } from "../../services/cron/api/Views.ts"
import { BackupId, type BackupRecord, type SavedJob } from "../../services/cron/Backup.ts"
import { Catalog } from "../../services/cron/Catalog.ts"
import type { Timing } from "../../services/cron/JobState.ts"
import { type BackupPlace, type JobToRestore, Ledger } from "../../services/cron/Ledger.ts"
import { parseInstant } from "../../services/platform/Instant.ts"
import { BadRequest } from "../../services/platform/Refusals.ts"
import { newCallId } from "./attempt.ts"
import { placeJobs, putOf } from "./runtimeJobs.ts"
import { badCursor, everyShard, toTheirJobs } from "./shards.ts"

const { Int, Literal, String: Text, Tuple } = Schema

const Cursor = Schema.fromJsonString(
  Tuple([
    Text.check(Schema.isPattern(/^ledger(\/[0-9a-f])*$/)),
    Schema.Union([Tuple([Literal("jobs"), Text]), Tuple([Literal("runs"), Text, Int]), Tuple([Literal("audit"), Int])]),
  ]),
)

const cursorOf = (shard: string, place: BackupPlace = ["jobs", ""]): string => JSON.stringify([shard, place])

export const backupPage = Effect.fnUntraced(function* (after: string | undefined) {
  const { call } = yield* Ledger
  if (after === undefined) {
    const header = yield* call("beginBackup", { newId: yield* newCallId, operator: yield* CurrentOperator })
    return { records: [header], next: [cursorOf(rootShard)] }
  }
  const [shard, place] = yield* Effect.mapError(Schema.decodeEffect(Cursor)(after), badCursor)
  const { records, next, children } = yield* call("backupPage", { place }, shard)
  const below = after === cursorOf(shard) ? children.map((child) => cursorOf(child)) : []
  return { records, next: [...(next ? [cursorOf(shard, next)] : []), ...below] }
})

const isSoundTiming = ({ schedule, timezone }: Timing): boolean =>
  parseInstant(schedule) === undefined ? Result.isSuccess(parseCadence(schedule, timezone)) : schedule.includes(":")

/** The jobs file or its apps may have changed since the backup. */
const checked = (catalog: Catalog["Service"], { job, definition, state }: SavedJob): JobToRestore | Refusal => {
  const inFile = catalog.inFile(job)
  const apps = Object.fromEntries(catalog.apps)
  // A receiver that has left the file is no reason to lose a job: its alerts go to the default one.
  const [fault] = definition && !inFile ? faultsOfJob({ ...definition, alerts: [] }, { apps }) : []
  const put = definition && !inFile && !fault ? putOf({ ...definition, id: job }) : undefined
  const isSound = [state.timing, ...state.formerTimings].every(isSoundTiming)
  const problem = fault ? `${fault.field}: ${fault.problem}` : isSound ? undefined : "its schedule is not valid"
  return problem === undefined
    ? { id: inFile?.id ?? job, saved: state, put }
    : { id: job, reason: "invalid", message: `${job} was not restored: ${catalog.redact(problem)}.` }
}

export const restore = Effect.fnUntraced(function* (backup: BackupId, records: ReadonlyArray<BackupRecord>) {
  const [{ call }, catalog, operator] = [yield* Ledger, yield* Catalog, yield* CurrentOperator]
  const { takenAt } = backup
  // A restore closes every slot up to the backup's time, so this would close slots that are still to come.
  if (takenAt > (yield* Clock.currentTimeMillis) + minuteMs) {
    return yield* new BadRequest({ message: "The backup's time is in the future.", field: "backup.takenAt" })
  }
  const ofRoot = records.filter(({ kind }) => kind !== "job" && kind !== "runs")
  const { isOwn, holds } = yield* call("restoreRoot", { backup, records: ofRoot, operator })
  if (holds) yield* everyShard((shard) => call("takeHolds", { holds }, shard))

  const jobs = records.flatMap((record) => (record.kind === "job" ? checked(catalog, record) : []))
  const replies = yield* placeJobs(
    jobs.filter((job) => "saved" in job),
    ({ id }) => id,
    (shard, request) => call("restoreJobs", { ...request, takenAt, isOwn }, shard),
  )
  yield* toTheirJobs(
    records.filter((record) => record.kind === "runs"),
    (shard, jobs) => call("restoreRuns", { jobs, takenAt }, shard),
  )
  return sumRestores([{ restored: 0, kept: 0, refused: jobs.filter((job) => "reason" in job) }, ...replies])
})

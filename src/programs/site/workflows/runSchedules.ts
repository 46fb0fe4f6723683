import * as Clock from "effect/Clock"
import * as Schema from "effect/Schema"
import { CurrentRun } from "../../../services/platform/Steps.ts"
import { ScheduledRuns } from "../../../services/site/publish/ScheduledRuns.ts"
import { Schedule } from "../../../services/site/publish/Workflows.ts"
import { chunked } from "../../platform/inChunks.ts"

const schedulesPerChunk = 1_000

/**
 * Creates a run for each schedule that a restore or a rewind brought back, unless it is held. The keeper starts the
 * runs. The cursor stays null if there is no such schedule.
 */
export const runSchedules = (which: "in the future" | "written by this run") =>
  chunked({ cursor: Schema.NullOr(Schedule), from: null }, function* (last) {
    const [run, scheduledRuns] = [yield* CurrentRun, yield* ScheduledRuns]
    const [at, runId] = which === "in the future" ? [yield* Clock.currentTimeMillis, undefined] : [0, run.id]
    const schedules = yield* scheduledRuns.list(last ?? { at, documentId: "" }, schedulesPerChunk, runId)
    const { write } = yield* scheduledRuns.prepare(schedules, run)
    return { cursor: schedules.at(-1) ?? last, done: schedules.length < schedulesPerChunk, writes: [write] }
  })

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Keeper } from "../../../../services/platform/Keeper.ts"
import { CurrentRun, step } from "../../../../services/platform/Steps.ts"
import { ScheduledRuns } from "../../../../services/site/publish/ScheduledRuns.ts"
import { Schedule } from "../../../../services/site/publish/Workflows.ts"
import { Staging } from "../../../../services/site/rewind/Staging.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { holdBroughtBack } from "../../publish/holdSchedules.ts"

const schedulesPerChunk = 1_000

const wakeKeeper = Keeper.use((keeper) => keeper.wake("runs"))

/**
 * Gives each schedule that came back a run, unless it is held. The keeper starts them. The commit has held those
 * that are overdue, and this holds those whose makers have lost access.
 */
export const resumeSchedules = inChunks(
  "resume schedules",
  { cursor: Schema.NullOr(Schedule), from: null },
  Effect.fnUntraced(function* (after) {
    const run = yield* CurrentRun
    const schedules = yield* (yield* Staging).schedulesWrittenBy(run.id, after, schedulesPerChunk)
    const { write } = yield* (yield* ScheduledRuns).prepare(schedules, run.actor)
    return { cursor: schedules.at(-1) ?? after, done: schedules.length < schedulesPerChunk, writes: [write] }
  }),
).pipe(
  Effect.flatMap((last) =>
    last === null
      ? Effect.void
      : Effect.andThen(holdBroughtBack({ overdue: false }), step("wake the keeper", wakeKeeper)),
  ),
)

import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CurrentRun } from "../../../services/platform/Steps.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import { ScheduledRuns } from "../../../services/site/publish/ScheduledRuns.ts"
import { Schedule } from "../../../services/site/publish/Workflows.ts"
import { chunked } from "../../platform/inChunks.ts"

const schedulesPerChunk = 1_000

type Page<R> = (after: Schedule | null, limit: number) => Effect.Effect<ReadonlyArray<Schedule>, StorageError, R>

/** Creates a run for each schedule that `page` lists. The keeper starts them. The cursor stays null if there is none. */
export const runSchedules = <R>(page: Page<R>) =>
  chunked({ cursor: Schema.NullOr(Schedule), from: null }, function* (after) {
    const schedules = yield* page(after, schedulesPerChunk)
    const { write } = yield* (yield* ScheduledRuns).prepare(schedules, (yield* CurrentRun).actor)
    return { cursor: schedules.at(-1) ?? after, done: schedules.length < schedulesPerChunk, writes: [write] }
  })

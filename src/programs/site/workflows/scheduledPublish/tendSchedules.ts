import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Batch } from "../../../../services/platform/Batch.ts"
import { systemActor } from "../../../../services/platform/Runs.ts"
import { ScheduledRuns } from "../../../../services/site/publish/ScheduledRuns.ts"

const schedulesPerRound = 50

/** A task of the keeper: starts a run for each overdue schedule whose own run has failed, or was never started. */
export const tendSchedules = {
  name: "schedules",
  every: "1 minute",
  run: Effect.gen(function* () {
    const scheduledRuns = yield* ScheduledRuns
    const overdue = yield* scheduledRuns.unattended(yield* Clock.currentTimeMillis, schedulesPerRound)
    if (overdue.length === 0) return
    const { write, start } = yield* scheduledRuns.prepare(overdue, { actor: systemActor })
    yield* (yield* Batch).write(write)
    yield* start
  }),
} as const

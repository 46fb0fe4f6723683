import { ScheduledPublish, UnpublishDocument } from "../../../../services/site/publish/Workflows.ts"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Batch } from "../../../../services/platform/Batch.ts"
import { Runs, systemActor } from "../../../../services/platform/Runs.ts"
import { ScheduledRuns } from "../../../../services/site/publish/ScheduledRuns.ts"

const schedulesPerRound = 50

/** Two rounds, so that what a restore or a rewind brought back has a run before its time. */
const lookAheadMs = 120_000

/** A task of the keeper: starts a run for each due schedule whose own run has failed, or was never started. */
export const tendSchedules = {
  name: "schedules",
  every: "1 minute",
  run: Effect.gen(function* () {
    const [runs, scheduledRuns, now] = [yield* Runs, yield* ScheduledRuns, yield* Clock.currentTimeMillis]
    const { documents, releases, takedowns } = yield* scheduledRuns.unattended(
      now,
      now + lookAheadMs,
      schedulesPerRound,
    )
    for (const schedule of releases) {
      yield* runs.start(ScheduledPublish, schedule, { actor: systemActor, subject: schedule.releaseId })
    }
    for (const takedown of takedowns) {
      yield* runs.start(UnpublishDocument, takedown, { actor: systemActor, subject: takedown.documentId })
    }
    if (documents.length === 0) return
    const { write, start } = yield* scheduledRuns.prepare(documents, { actor: systemActor })
    yield* (yield* Batch).write(write)
    yield* start
  }),
} as const

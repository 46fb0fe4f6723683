import { ScheduledPublish, UnpublishDocument } from "../../../../services/site/publish/Workflows.ts"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Batch } from "../../../../services/platform/Batch.ts"
import { Runs, systemActor } from "../../../../services/platform/Runs.ts"
import { ScheduledRuns } from "../../../../services/site/publish/ScheduledRuns.ts"

const schedulesPerRound = 50

/** Two rounds, so that what a restore or a rewind brought back has a run before its time. */
const lookAheadMs = 120_000

const startForDocuments = Effect.gen(function* () {
  const scheduledRuns = yield* ScheduledRuns
  const overdue = yield* scheduledRuns.unattended(yield* Clock.currentTimeMillis, schedulesPerRound)
  if (overdue.length === 0) return
  const { write, start } = yield* scheduledRuns.prepare(overdue, { actor: systemActor })
  yield* (yield* Batch).write(write)
  yield* start
})

const startForReleasesAndTakedowns = Effect.gen(function* () {
  const [runs, scheduledRuns] = [yield* Runs, yield* ScheduledRuns]
  const soon = (yield* Clock.currentTimeMillis) + lookAheadMs
  for (const schedule of yield* scheduledRuns.unattendedReleases(soon, schedulesPerRound)) {
    yield* runs.start(ScheduledPublish, schedule, { actor: systemActor, subject: schedule.releaseId })
  }
  for (const takedown of yield* scheduledRuns.unattendedTakedowns(soon, schedulesPerRound)) {
    yield* runs.start(UnpublishDocument, takedown, { actor: systemActor, subject: takedown.documentId })
  }
})

/** A task of the keeper: starts a run for each due schedule whose own run has failed, or was never started. */
export const tendSchedules = {
  name: "schedules",
  every: "1 minute",
  run: Effect.andThen(startForDocuments, startForReleasesAndTakedowns),
} as const

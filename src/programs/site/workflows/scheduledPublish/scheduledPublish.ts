import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Batch } from "../../../../services/platform/Batch.ts"
import { Conflict } from "../../../../services/platform/Refusals.ts"
import { systemActor } from "../../../../services/platform/Runs.ts"
import { CurrentRun, Skipped, step } from "../../../../services/platform/Steps.ts"
import { Commits } from "../../../../services/site/Commits.ts"
import { Documents, type OpenDocument } from "../../../../services/site/Documents.ts"
import type { Change } from "../../../../services/site/model/Entity.ts"
import { Publications } from "../../../../services/site/publish/Publications.ts"
import { ScheduledRuns } from "../../../../services/site/publish/ScheduledRuns.ts"
import { Schedules } from "../../../../services/site/publish/Schedules.ts"
import { type Schedule, ScheduledPublish } from "../../../../services/site/publish/Workflows.ts"
import { sleepUntil } from "../../../platform/sleepUntil.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { goingLive, requireComplete, requireMayGoLive } from "../../documents/goLive.ts"
import { holding } from "../../publish/holdSchedules.ts"
import { publishSteps } from "../publishDocument/publishDocument.ts"

export const scheduledPublish = implementWorkflow(
  ScheduledPublish,
  Effect.fn("scheduledPublish")(function* (schedule) {
    yield* sleepUntil("sleep", schedule.at)
    const formerPath = yield* step("confirm and go live", goLiveIfStillScheduled(schedule), {
      result: Schema.NullOr(Schema.String),
      errors: Conflict,
    })
    yield* publishSteps({ documentId: schedule.documentId, formerPath })
  }),
)

/** Gives the path at which the document was live before. */
const goLiveIfStillScheduled = Effect.fnUntraced(function* ({ documentId, at }: Schedule) {
  const run = yield* CurrentRun
  // An earlier attempt's commit went through, and only its reply was lost.
  if ((yield* (yield* Publications).stateOf(documentId, run.id)).committed) return null
  const open = yield* (yield* Documents).open(documentId)
  const schedule = open?.document.state.schedule
  if (open === undefined || schedule?.at !== at)
    return yield* new Skipped({ reason: "The schedule was changed or cancelled." })
  if (schedule.held) return yield* new Skipped({ reason: "The schedule is held until someone publishes the document." })
  if ((yield* (yield* Schedules).toHold({ documentId }, 1)).length > 0) {
    return yield* hold(open, "Whoever scheduled it may no longer publish it.")
  }

  const publish = Effect.gen(function* () {
    const now = yield* Clock.currentTimeMillis
    yield* requireComplete(open)
    if (schedule.mayOrganize === false) yield* requireMayGoLive({ permissions: [] }, open, now)
    yield* commit({ action: "publish", runId: run.id }, open, yield* goingLive(open, now))
  })
  yield* Effect.catchTag(publish, ["BadRequest", "Forbidden", "PathTaken"], ({ message }) => hold(open, message))
  return open.document.state.live?.path ?? null
})

/** No retry can mend the cause, so the schedule waits for a person, and the failed run tells them why. */
const hold = Effect.fnUntraced(function* (open: OpenDocument, cause: string) {
  const { document, content } = open
  yield* commit({ action: "hold" }, open, [holding(document)])
  return yield* new Conflict({ message: `"${content.title || "Untitled"}" was not published. ${cause}` })
})

const commit = Effect.fnUntraced(function* (
  what: { readonly action: string; readonly runId?: string },
  { collection }: OpenDocument,
  changes: ReadonlyArray<Change>,
) {
  const { actor } = yield* CurrentRun
  yield* (yield* Commits).commit({ ...what, actor, changes, assumes: [collection] })
})

const schedulesPerRound = 50

/** A schedule is kept even if its sleeping run has failed, or was never started. */
export const tendSchedules = {
  name: "schedules",
  every: "1 minute",
  run: Effect.gen(function* () {
    const scheduledRuns = yield* ScheduledRuns
    const overdue = yield* scheduledRuns.unattended(yield* Clock.currentTimeMillis, schedulesPerRound)
    if (overdue.length === 0) return
    const { write, start } = yield* scheduledRuns.prepare(overdue, systemActor)
    yield* (yield* Batch).write(write)
    yield* start
  }),
} as const

import { releaseIfStillScheduled } from "./releaseOnTime.ts"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Conflict } from "../../../../services/platform/Refusals.ts"
import { step } from "../../../../services/platform/Steps.ts"
import { ScheduledPublish } from "../../../../services/site/publish/Workflows.ts"
import { sleepUntil } from "../../../platform/sleepUntil.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { publishSteps, releaseSteps } from "../publishDocument/publishDocument.ts"
import { goLiveIfStillScheduled } from "./goLive.ts"

export const scheduledPublish = implementWorkflow(
  ScheduledPublish,
  Effect.fn("scheduledPublish")(function* (schedule) {
    yield* sleepUntil("sleep", schedule.at)
    if ("releaseId" in schedule) {
      yield* step("confirm and release", releaseIfStillScheduled(schedule), { errors: Conflict })
      return yield* releaseSteps
    }
    const formerPath = yield* step("confirm and go live", goLiveIfStillScheduled(schedule), {
      result: Schema.NullOr(Schema.String),
      errors: Conflict,
    })
    yield* publishSteps({ documentId: schedule.documentId, formerPath })
  }),
)

import { fromJsonText, toJsonText } from "../../../../services/platform/Workflow.ts"
import { formerPlaceOf } from "../../../../services/site/publish/Publications.ts"
import { commitAsRun } from "../commitAsRun.ts"
import { changed } from "../../../../services/site/model/Entity.ts"
import type { Schedule } from "../../../../services/site/publish/Workflows.ts"
import { FormerPlace } from "../../../../services/site/publish/Workflows.ts"
import { Entities } from "../../../../services/site/Entities.ts"
import * as Effect from "effect/Effect"
import { CurrentRun, Skipped } from "../../../../services/platform/Steps.ts"

/**
 * Gives where the document was live. It comes down even if whoever asked has lost access since: in doubt, content stays
 * private. What is planned for it later, by a schedule or in a release, stands.
 */
export const takeDownIfStillScheduled = Effect.fnUntraced(function* ({ documentId, at }: Schedule) {
  const run = yield* CurrentRun
  // An earlier attempt's commit went through, and only its reply was lost.
  if (run.cursor !== undefined) return yield* fromJsonText(FormerPlace, run.cursor, "The result")
  const document = yield* (yield* Entities).get("document", documentId)
  if (document?.state.takedownAt !== at) return yield* new Skipped({ reason: "The schedule was changed or cancelled." })
  const { takedownAt: _, schedule, ...state } = document.state
  const next = { ...state, live: null, schedule: schedule && schedule.at > at ? schedule : null }
  const former = formerPlaceOf(document.state)
  const result = run.saveCursor(yield* toJsonText(FormerPlace, former, "The result"))
  yield* commitAsRun({ action: "unpublish", changes: [changed(document, next)] }, result)
  return former
})

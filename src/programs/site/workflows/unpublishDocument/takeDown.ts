import { Timeline } from "../../../../services/site/rewind/Timeline.ts"
import { takenDown } from "../../../../services/site/model/Document.ts"
import { formerPlaceOf } from "../../../../services/site/publish/Publications.ts"
import { commitAsRun } from "../commitAsRun.ts"
import { changed } from "../../../../services/site/model/Entity.ts"
import type { Schedule } from "../../../../services/site/publish/Workflows.ts"
import { Entities } from "../../../../services/site/Entities.ts"
import * as Effect from "effect/Effect"
import { CurrentRun, Skipped } from "../../../../services/platform/Steps.ts"

/** Gives where the document was live. It comes down even if whoever asked has lost access: in doubt, content stays private. */
export const takeDownIfStillScheduled = Effect.fnUntraced(function* ({ documentId, at }: Schedule) {
  const [run, entities] = [yield* CurrentRun, yield* Entities]
  const commit = yield* (yield* Timeline).firstCommitOf(run.id)
  // An earlier attempt's commit went through, so the version before it says where the document was.
  if (commit !== undefined) {
    const [before] = yield* entities.history("document", documentId, { upTo: commit - 1, limit: 1 })
    return before?.state ? formerPlaceOf(before.state) : null
  }
  const document = yield* entities.get("document", documentId)
  if (document?.state.takedownAt !== at) return yield* new Skipped({ reason: "The schedule was changed or cancelled." })
  yield* commitAsRun({ action: "unpublish", changes: [changed(document, takenDown(document.state))] })
  return formerPlaceOf(document.state)
})

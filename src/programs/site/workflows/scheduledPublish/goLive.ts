import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Conflict } from "../../../../services/platform/Refusals.ts"
import { CurrentRun, Skipped } from "../../../../services/platform/Steps.ts"
import { Commits } from "../../../../services/site/Commits.ts"
import { Documents, type OpenDocument } from "../../../../services/site/Documents.ts"
import { lostAccessReason } from "../../../../services/site/model/Document.ts"
import { Publications } from "../../../../services/site/publish/Publications.ts"
import { Schedules } from "../../../../services/site/publish/Schedules.ts"
import type { Schedule } from "../../../../services/site/publish/Workflows.ts"
import { goingLive, requireComplete, requireMayGoLive } from "../../documents/goLive.ts"
import { holding } from "../../publish/holdSchedules.ts"
import { commitAsRun } from "../commitAsRun.ts"

/** Gives the path at which the document was live before. */
export const goLiveIfStillScheduled = Effect.fnUntraced(function* ({ documentId, at }: Schedule) {
  const run = yield* CurrentRun
  // An earlier attempt's commit went through, and only its reply was lost.
  if ((yield* (yield* Publications).stateOf(documentId, run.id)).committed) return null
  const open = yield* (yield* Documents).open(documentId)
  const schedule = open?.document.state.schedule
  if (open === undefined || schedule?.at !== at)
    return yield* new Skipped({ reason: "The schedule was changed or cancelled." })
  if (schedule.held) return yield* new Skipped({ reason: "The schedule is held until someone publishes the document." })
  if ((yield* (yield* Schedules).toHold({ id: documentId }, 1)).length > 0) {
    return yield* hold(open, lostAccessReason)
  }

  const publish = Effect.gen(function* () {
    const now = yield* Clock.currentTimeMillis
    yield* requireComplete(open)
    if (schedule.mayOrganize === false) yield* requireMayGoLive({ permissions: [] }, [open], now)
    const { changes, free } = yield* goingLive(open, now)
    yield* commitAsRun({ action: "publish", changes, assumes: [open.collection] }, free)
  })
  yield* Effect.catchTag(publish, ["BadRequest", "Conflict", "Forbidden", "PathTaken"], ({ message }) =>
    hold(open, message),
  )
  return open.document.state.live?.path ?? null
})

/** No retry can mend the cause, so the schedule waits for a person, and the failed run tells them why. */
const hold = Effect.fnUntraced(function* ({ document, content, collection }: OpenDocument, cause: string) {
  const { actor } = yield* CurrentRun
  // It does not name the run, or a retry would take it for the publish.
  const { token } = document.state.schedule ?? {}
  yield* (yield* Commits).commit({
    action: "hold",
    actor,
    token,
    changes: [holding(document, cause)],
    assumes: [collection],
  })
  return yield* new Conflict({ message: `"${content.title || "Untitled"}" was not published. ${cause}` })
})

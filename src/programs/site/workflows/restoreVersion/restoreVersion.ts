/** Takes the site, or a part of it, back to a moment, by adding versions. It removes none, so it can be undone. */
import * as Effect from "effect/Effect"
import { step } from "../../../../services/platform/Steps.ts"
import { RestoreVersion, type RewindParams } from "../../../../services/site/rewind/RestoreVersion.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { notifyRestored } from "../../packages/events.ts"
import { followBulkChange } from "../followBulkChange.ts"
import { commitAtOnce, commitWhileClosed, reopenIfWhole } from "./committing.ts"
import { resumeSchedules } from "./schedules.ts"
import { discard, prepare, requireNoObstacles, reviewChanges, stagePass } from "./staging.ts"

const commit = Effect.fnUntraced(function* (params: RewindParams) {
  const review = yield* commitAtOnce(params)
  if (review !== null) return review
  // The site is not closed for a rewind that is bound to stop.
  const settled = yield* reviewChanges(params)
  yield* requireNoObstacles(settled.review)
  return yield* commitWhileClosed(params, settled)
})

export const restoreVersion = implementWorkflow(
  RestoreVersion,
  Effect.fn("restoreVersion")(function* (params) {
    const { dryRun, seen } = params
    if (!dryRun) yield* takeLock()
    yield* prepare(params)
    yield* stagePass(params, "mint")
    yield* stagePass(params, "tombstone")
    const review = dryRun ? (yield* reviewChanges(params)).review : yield* commit(params)
    yield* step("clean up", discard(params))
    if (!dryRun) {
      yield* resumeSchedules
      yield* followBulkChange
      if (review.changes.count > 0) yield* notifyRestored("rewind")
    }
    return { dryRun, to: { commit: params.to, at: params.toTime }, seen, ...review }
  }),
  { onFailure: (params) => step("clean up after failure", Effect.andThen(reopenIfWhole(params), discard(params))) },
)

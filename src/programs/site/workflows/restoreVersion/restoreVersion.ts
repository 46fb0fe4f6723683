/** Takes the site, or a part of it, back to a moment, by adding versions. It removes none, so it can be undone. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { step } from "../../../../services/platform/Steps.ts"
import {
  RestoreVersion,
  Review,
  type RewindParams,
  RewindStopped,
} from "../../../../services/site/rewind/RestoreVersion.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { notifyRestored } from "../../packages/events.ts"
import { holdBroughtBack } from "../../publish/holdSchedules.ts"
import { followBulkChange } from "../followBulkChange.ts"
import { runSchedules } from "../runSchedules.ts"
import { closeSite, commitAtOnce, commitSlices, reopenIfWhole, settleWhileClosed, wakeKeeper } from "./committing.ts"
import { discard, prepare, requireNoObstacles, reviewChanges, stagePass } from "./staging.ts"

export const restoreVersion = implementWorkflow(
  RestoreVersion,
  Effect.fn("restoreVersion")(function* (params) {
    const { dryRun, seen } = params
    if (!dryRun) yield* takeLock()
    yield* step("prepare", prepare(params), { errors: RewindStopped })
    yield* inChunks("mint versions", stagePass(params, "mint"))
    yield* inChunks("write tombstones", stagePass(params, "tombstone"))
    const review = dryRun ? (yield* inChunks("review", reviewChanges(params))).settled!.review : yield* commit(params)
    yield* step("clean up", discard(params))
    const report = { dryRun, to: { commit: params.to, at: params.toTime }, seen, ...review }
    if (dryRun) return report

    const lastSchedule = yield* inChunks("resume schedules", runSchedules("written by this run"))
    if (lastSchedule !== null) {
      // The commit has held the overdue ones. This holds those whose makers have lost access.
      yield* inChunks("hold schedules", holdBroughtBack({ overdue: false }))
      yield* step("wake the keeper", wakeKeeper)
    }
    yield* followBulkChange
    if (review.changes.count > 0) yield* step("notify plugins", notifyRestored("rewind"))
    return report
  }),
  { onFailure: (params) => step("clean up after failure", reopenIfWhole(params)) },
)

const commit = Effect.fnUntraced(function* (params: RewindParams) {
  const errors = RewindStopped
  const committed = yield* step("commit", commitAtOnce(params), { result: Schema.NullOr(Review), errors })
  if (committed !== null) return committed

  // Reviewing first avoids closing the site for a rewind that is bound to stop.
  let settled = (yield* inChunks("review", reviewChanges(params))).settled!
  yield* requireNoObstacles(settled.review)
  const head = yield* step("close the site", closeSite(params), { result: Schema.Int, errors })
  if (head !== settled.head || settled.review.converted > 0) {
    settled = (yield* inChunks("settle conflicts", settleWhileClosed(params))).settled!
  }
  yield* inChunks("commit in slices", commitSlices(params, settled.review.changes.count))
  return settled.review
})

import * as Effect from "effect/Effect"
import { step } from "../../../services/platform/Steps.ts"
import { releaseLock } from "../../platform/lock.ts"
import { requestAggregates, requestPurge } from "../publish/steps.ts"
import { indexQueued } from "../search/indexing.ts"

/** The keeper would get to all of this within minutes. This way, search is right when the run is complete. */
export const followBulkChange = Effect.gen(function* () {
  yield* step("ask for a purge", Effect.andThen(requestPurge, requestAggregates))
  yield* releaseLock
  yield* indexQueued
})

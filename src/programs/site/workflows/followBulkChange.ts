import * as Effect from "effect/Effect"
import { step } from "../../../services/platform/Steps.ts"
import { inChunks } from "../../platform/inChunks.ts"
import { releaseLock } from "../../platform/lock.ts"
import { requestAggregates, requestPurge } from "../publish/steps.ts"
import { indexQueued } from "../search/indexing.ts"

/** The last steps of a bulk change. The keeper would do this within minutes, but a complete run should be searchable. */
export const followBulkChange = Effect.gen(function* () {
  yield* step("ask for a purge", Effect.andThen(requestPurge, requestAggregates))
  yield* releaseLock
  yield* inChunks("index for search", indexQueued)
})

import * as Effect from "effect/Effect"
import { Batch } from "../../../../services/platform/Batch.ts"
import { Skipped } from "../../../../services/platform/Steps.ts"
import { SearchIndex } from "../../../../services/site/search/SearchIndex.ts"

export const requireEmpty = Effect.gen(function* () {
  const { populated } = yield* (yield* SearchIndex).state
  if (populated) return yield* new Skipped({ reason: "The index is already populated." })
})

export const queueEverything = Effect.gen(function* () {
  yield* (yield* Batch).write((yield* SearchIndex).queueEverything)
})

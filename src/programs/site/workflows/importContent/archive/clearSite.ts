/** ImportContent's kind `clear`. People, tokens and backups stay. */
import * as Effect from "effect/Effect"
import { Batch } from "../../../../../services/platform/Batch.ts"
import { CurrentRun, step } from "../../../../../services/platform/Steps.ts"
import { type Cleared, type ClearParams, Restores } from "../../../../../services/site/backup/Restores.ts"
import { takeLock } from "../../../../platform/lock.ts"
import { closeAndClear, openSite } from "./rebuild.ts"

const addStarters = Effect.gen(function* () {
  const restores = yield* Restores
  const run = yield* CurrentRun
  yield* (yield* Batch).write(restores.requireClosedBy(run.id), restores.insertStarters)
})

export const clearSite = Effect.fn("clearSite")(function* ({ seen }: typeof ClearParams.Type) {
  yield* takeLock()
  const previous = yield* closeAndClear({ replace: true, seen })
  yield* step("add the starter collections", addStarters)
  yield* step("open the site", openSite)
  return { kind: "clear", previous } satisfies Cleared
})

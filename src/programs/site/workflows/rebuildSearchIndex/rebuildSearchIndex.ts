import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Batch } from "../../../../services/platform/Batch.ts"
import { Runs, systemActor } from "../../../../services/platform/Runs.ts"
import { Skipped, step } from "../../../../services/platform/Steps.ts"
import { RebuildSearchIndex } from "../../../../services/site/publish/Workflows.ts"
import { SearchIndex } from "../../../../services/site/search/SearchIndex.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { indexOneChunk, indexQueued } from "../../search/indexing.ts"

const requireEmpty = Effect.gen(function* () {
  const { populated } = yield* (yield* SearchIndex).state
  if (populated) return yield* new Skipped({ reason: "The index is already populated." })
})

const queueEverything = Effect.gen(function* () {
  yield* (yield* Batch).write((yield* SearchIndex).queueEverything)
})

/** Each entry is replaced in place, so search keeps answering throughout. */
export const rebuildSearchIndex = implementWorkflow(
  RebuildSearchIndex,
  Effect.fn("rebuildSearchIndex")(function* ({ force }) {
    if (!force) yield* step("check that the index is empty", requireEmpty)
    yield* step("queue every document", queueEverything)
    return { indexed: yield* indexQueued }
  }),
)

/** Looks for a rebuild to do on first boot, and from then on indexes whatever no run has. */
export const tendSearch = {
  name: "search",
  every: "1 minute",
  run: Effect.gen(function* () {
    // A pause leaves the database to visitors, and most of a backlog to the run that made it.
    if (yield* indexOneChunk) return (yield* Clock.currentTimeMillis) + 1000
    const { populated, anyLive } = yield* (yield* SearchIndex).state
    if (populated || !anyLive) return
    const runs = yield* Runs
    yield* runs
      .start(RebuildSearchIndex, { force: false }, { actor: systemActor }, runs.noneUnfinished(RebuildSearchIndex))
      .pipe(Effect.catchTag("GuardFailed", () => Effect.void))
  }),
} as const

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Runs, systemActor } from "../../../../services/platform/Runs.ts"
import { RebuildSearchIndex } from "../../../../services/site/publish/Workflows.ts"
import { SearchIndex } from "../../../../services/site/search/SearchIndex.ts"
import { indexOneChunk } from "../../search/indexing.ts"

/** A task of the keeper: indexes what is queued, and starts a rebuild if live documents exist but the index is empty. */
export const tendSearch = {
  name: "search",
  every: "1 minute",
  run: Effect.gen(function* () {
    // Pausing between chunks keeps the database free for visitors, and lets a bulk run index most of its own backlog.
    if (yield* indexOneChunk) return (yield* Clock.currentTimeMillis) + 1000
    const { populated, anyLive } = yield* (yield* SearchIndex).state
    if (populated || !anyLive) return
    const runs = yield* Runs
    yield* runs
      .start(RebuildSearchIndex, { force: false }, { actor: systemActor }, runs.noneUnfinished(RebuildSearchIndex))
      .pipe(Effect.catchTag("GuardFailed", () => Effect.void))
  }),
} as const

/** What the steps of publishing and unpublishing do. Each acts on the site as it is now, so any may come late or twice. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Keeper } from "../../../services/platform/Keeper.ts"
import { CurrentRun, Skipped } from "../../../services/platform/Steps.ts"
import { aggregatesTask, purgeTask, purgeDelayMs } from "../../../services/site/public/EdgeCache.ts"
import { pagesTask } from "../../../services/site/public/StoredPages.ts"
import { type Listed, Publications, type PublishEvent } from "../../../services/site/publish/Publications.ts"
import { wakePlugins } from "../packages/events.ts"
import { refreshPages } from "../public/pages.ts"

export const stillPublished = Effect.fnUntraced(function* (documentId: string) {
  const { live, overtaken } = yield* (yield* Publications).stateOf(documentId, (yield* CurrentRun).id)
  if (live === undefined) return yield* new Skipped({ reason: "The document has been unpublished since." })
  return overtaken ? yield* new Skipped({ reason: "The document has been published again since." }) : live
})

/** First pages only. In a burst, only the last publish that changed a listing renders it. */
export const refreshListings = Effect.fnUntraced(function* (place: Listed) {
  const paths = yield* (yield* Publications).listingPaths(place, (yield* CurrentRun).id)
  yield* refreshPages(paths)
})

export const notifyPlugins = Effect.fnUntraced(function* (event: PublishEvent, documentId: string, path: string) {
  if (yield* (yield* Publications).notify(event, documentId, path, (yield* CurrentRun).id)) yield* wakePlugins
})

const wakeIn = Effect.fnUntraced(function* (task: string, delayMs: number) {
  yield* (yield* Keeper).wake(task, (yield* Clock.currentTimeMillis) + delayMs)
})

/** The keeper stores the request and waits out the limit on purges, so that no run has to. */
export const requestPurge = wakeIn(purgeTask, purgeDelayMs)

const aggregatesDebounceMs = 10_000

/** All the publishes of the next ten seconds share one rewrite of the feed and sitemap, and the purge after it. */
export const requestAggregates = wakeIn(aggregatesTask, aggregatesDebounceMs)

/** Late enough for the run that asks to have given up its lock. */
export const requestPages = wakeIn(pagesTask, 2000)

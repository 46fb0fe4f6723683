/** The keeper's two tasks after a change. Both follow the stamps, so no route that writes has to remember them. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { feedPath, sitemapPath } from "../../../lib/site/public/Address.ts"
import { liveLocales } from "../../../lib/site/public/Languages.ts"
import { Keeper } from "../../../services/platform/Keeper.ts"
import { pathIn } from "../../../services/site/model/Locale.ts"
import { pluginsTask } from "../../../services/site/packages/Deliveries.ts"
import {
  aggregatesTask,
  aggregatesTag,
  anyChangeTag,
  cacheTag,
  EdgeCache,
  maxTagsPerPurge,
  type Purge,
  purgeRequest,
  purgeTask,
  purgesPerMinute,
} from "../../../services/site/public/EdgeCache.ts"
import { Published } from "../../../services/site/public/Published.ts"
import { globalsStamp, type Mark, Stamps } from "../../../services/site/public/Stamps.ts"
import { refreshPages } from "../public/pages.ts"

/** Purges are evenly spaced under the rate limit, so no change in a burst waits longer than one interval. */
const purgeGapMs = 60_000 / purgesPerMinute + 500

const maxKeys = maxTagsPerPurge - 2

const isAt = (position: Mark | undefined, latest: Mark): boolean =>
  position?.epoch === latest.epoch && position.commit === latest.commit

/** When more has changed than one purge can name. Every page has the globals' tag; a file may have only its own. */
const widePurge = Effect.gen(function* () {
  const { keys } = yield* (yield* Stamps).changes(purgeTask, { prefix: "media:", limit: maxKeys + 1 })
  const purge: Purge =
    keys.length > maxKeys ? { purgeEverything: true } : { tags: [anyChangeTag, globalsStamp, ...keys] }
  return purge
})

/** The only caller of the edge cache's purge. */
export const purgeChanges = {
  name: purgeTask,
  every: "1 minute",
  run: Effect.gen(function* () {
    const stamps = yield* Stamps
    const { positions, latest, keys } = yield* stamps.changes(purgeTask, { prefix: "", limit: maxKeys + 1 })
    const last = positions.get(purgeTask)
    const aggregates = positions.get(aggregatesTask)?.commit
    const rewritten = aggregates !== last?.aggregates
    const isRequested = last?.error !== undefined || (positions.get(purgeRequest)?.at ?? -1) >= (last?.at ?? 0)
    if (isAt(last, latest) && !rewritten && !isRequested) return

    const now = yield* Clock.currentTimeMillis
    if (last && now < last.at + purgeGapMs) return last.at + purgeGapMs

    // The purge after a rewrite also drops search results that were cached before the document was indexed.
    const tags = [anyChangeTag, ...(rewritten ? [aggregatesTag] : []), ...keys.map(cacheTag)]
    // A restore has replaced the whole site, or this is the first purge.
    const replaced = last?.epoch !== latest.epoch || last.commit > latest.commit
    const purge: Purge = replaced ? { purgeEverything: true } : keys.length > maxKeys ? yield* widePurge : { tags }

    // The attempt counts against the rate even if its answer is lost.
    const attempt = { epoch: "", commit: 0, ...last, at: now }
    yield* stamps.advance(purgeTask, attempt)
    yield* Effect.tapError((yield* EdgeCache).purge(purge), ({ message }) =>
      stamps.advance(purgeTask, { ...attempt, error: message }),
    )
    yield* stamps.advance(purgeTask, { ...latest, at: now, aggregates })
    // After the purge, so that a front end which is told of a change finds it.
    yield* (yield* Keeper).wake(pluginsTask)
  }),
} as const

/** Past these, a sitemap file or a language's feed is rendered for its first reader. */
const maxSitemapFiles = 20
const maxFeeds = 10

/** Rewrites the home pages' feeds and the sitemap files that have changed, and only then asks for the second purge. */
export const rewriteAggregates = {
  name: aggregatesTask,
  every: "10 minutes",
  run: Effect.gen(function* () {
    const stamps = yield* Stamps
    const { latest, keys } = yield* stamps.changes(aggregatesTask, { prefix: "sitemap:", limit: maxSitemapFiles })
    if (keys.length === 0) return
    const files = keys.map((key) => Number(key.slice("sitemap:".length)))
    // While there is one file it is /sitemap.xml itself.
    const several = files.some((file) => file > 0)
    const { globals } = yield* (yield* Published).surroundings([])
    const feeds = liveLocales(globals).map((locale) => feedPath(pathIn(locale, "/")))
    yield* refreshPages([...feeds.slice(0, maxFeeds), sitemapPath(), ...(several ? files.map(sitemapPath) : [])])
    yield* stamps.advance(aggregatesTask, { ...latest, at: yield* Clock.currentTimeMillis })
    yield* (yield* Keeper).wake(purgeTask)
  }).pipe(Effect.catchTag("Unavailable", () => Effect.void)),
} as const

/** Commits staged versions: at once, or in slices while the site is closed. Nobody sees only some of them. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Batch } from "../../../../services/platform/Batch.ts"
import { Keeper } from "../../../../services/platform/Keeper.ts"
import { type Closure, siteClosed } from "../../../../services/site/Closure.ts"
import { Review, type RewindParams, RewindStopped, SliceSize } from "../../../../services/site/rewind/RestoreVersion.ts"
import { Key, Staging } from "../../../../services/site/rewind/Staging.ts"
import { Timeline } from "../../../../services/site/rewind/Timeline.ts"
import { chunked } from "../../../platform/inChunks.ts"
import { commitLast, lostRace } from "../commitLast.ts"
import { convertPage } from "./convert.ts"
import {
  discard,
  nextReviewed,
  requireNoObstacles,
  reviewOptions,
  rewindOf,
  settle,
  withConversions,
} from "./staging.ts"

const firstKey: Key = ["", ""]

/** One commit, with the site open. Null if the rewind is too large for one commit, or keeps losing races. */
export const commitAtOnce = (params: RewindParams) =>
  commitLast(
    Schema.NullOr(Review),
    Effect.fnUntraced(function* (saveResult) {
      const [staging, rewind] = [yield* Staging, yield* rewindOf(params)]
      const tooMany = (yield* staging.sliceEnd(rewind, firstKey, yield* SliceSize)) !== null
      if (tooMany || (yield* (yield* Timeline).present).closed) return null
      const settled = yield* settle(rewind)
      const conversions = yield* convertPage(rewind, "")
      if (conversions.next !== null) return null
      const review = withConversions(settled.review, conversions)
      yield* requireNoObstacles(review)
      if (review.changes.count + review.converted === 0) return review
      yield* (yield* Batch).write(
        yield* saveResult(review),
        staging.requireHead(settled.head),
        staging.begin(rewind, { isLast: true }),
        yield* staging.restage(rewind, conversions.documents, conversions.contents),
        staging.apply(rewind, firstKey, null),
      )
      return review
    }),
  ).pipe(Effect.catchIf(lostRace, () => Effect.succeed(null)))

/** Gives the last commit before its own. */
export const closeSite = Effect.fnUntraced(
  function* (params: RewindParams) {
    yield* (yield* Batch).write((yield* Staging).close(yield* rewindOf(params)))
    return (yield* (yield* Timeline).present).head - 1
  },
  Effect.mapError((error) =>
    error._tag === "GuardFailed" && error.guard === "open"
      ? new RewindStopped({ message: `Other work has closed the site: ${siteClosed(error.detail as Closure).message}` })
      : error,
  ),
)

/** With the site closed nothing can change, so what this finds is what happens. */
export const settleWhileClosed = (params: RewindParams) =>
  chunked({ ...reviewOptions, errors: RewindStopped }, function* (at) {
    const rewind = yield* rewindOf(params)
    const { conversions, cursor, done } = yield* nextReviewed(rewind, at)
    yield* requireNoObstacles(cursor.settled.review)
    return {
      cursor,
      done,
      writes: [yield* (yield* Staging).restage(rewind, conversions.documents, conversions.contents)],
    }
  })

const Sliced = Schema.Struct({ after: Key, count: Schema.Int })

/** Many commits, while visitors and editors are asked to come back shortly. The last one opens the site. */
export const commitSlices = (params: RewindParams, total: number) =>
  chunked({ cursor: Sliced, from: { after: firstKey, count: 0 } }, function* ({ after, count }) {
    const [staging, rewind, size] = [yield* Staging, yield* rewindOf(params), yield* SliceSize]
    const until = yield* staging.sliceEnd(rewind, after, size)
    const done = until === null
    return {
      cursor: { after: until ?? after, count: count + size },
      done,
      writes: [
        staging.begin(rewind, { isLast: done }),
        staging.apply(rewind, after, until),
        done ? staging.open(rewind) : staging.keepClosed(rewind),
      ],
      progress: { done: done ? total : Math.min(count + size, total), total, unit: "changes" },
    }
  })

/** After a failure. A site that is partly rewound stays closed. */
export const reopenIfWhole = Effect.fnUntraced(function* (params: RewindParams) {
  yield* (yield* Batch).write((yield* Staging).openUnlessPartlyRewound(yield* rewindOf(params)))
  yield* discard(params)
})

export const wakeKeeper = Keeper.use((keeper) => keeper.wake("runs"))

/** The two ways in which staged versions become visible. In neither does anyone see a part of them. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Batch } from "../../../../services/platform/Batch.ts"
import { step } from "../../../../services/platform/Steps.ts"
import { type Closure, siteClosed } from "../../../../services/site/Closure.ts"
import { Review, type RewindParams, RewindStopped, SliceSize } from "../../../../services/site/rewind/RestoreVersion.ts"
import { Key, Staging } from "../../../../services/site/rewind/Staging.ts"
import { Timeline } from "../../../../services/site/rewind/Timeline.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { commitLast, lostRace } from "../commitLast.ts"
import { convertPage } from "./convert.ts"
import {
  nextReviewed,
  requireNoObstacles,
  reviewOptions,
  rewindOf,
  settle,
  type Settled,
  withConversions,
} from "./staging.ts"

const firstKey: Key = ["", ""]
const Committed = Schema.NullOr(Review)

/** One commit, with the site open. Null if there is too much for that, or for one turn. */
export const commitAtOnce = (params: RewindParams) =>
  step(
    "commit",
    commitLast(
      Committed,
      Effect.fnUntraced(function* (sealed) {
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
          yield* sealed(review),
          staging.requireHead(settled.head),
          staging.begin(rewind, { isLast: true }),
          yield* staging.restage(rewind, conversions.documents, conversions.contents),
          staging.apply(rewind, firstKey, null),
        )
        return review
      }),
    ).pipe(Effect.catchIf(lostRace, () => Effect.succeed(null))),
    { result: Committed, errors: RewindStopped },
  )

/** Gives the last commit before its own. */
const closeSite = Effect.fnUntraced(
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
const settleForGood = (params: RewindParams) =>
  inChunks(
    "settle conflicts",
    { ...reviewOptions, errors: RewindStopped },
    Effect.fnUntraced(function* (at) {
      const rewind = yield* rewindOf(params)
      const { conversions, cursor, done } = yield* nextReviewed(rewind, at)
      yield* requireNoObstacles(cursor.settled.review)
      return {
        cursor,
        done,
        writes: [yield* (yield* Staging).restage(rewind, conversions.documents, conversions.contents)],
      }
    }),
  ).pipe(Effect.map(({ settled }) => settled!.review))

const commitSlices = (params: RewindParams, total: number) =>
  inChunks(
    "commit in slices",
    { cursor: Schema.Struct({ after: Key, count: Schema.Int }), from: { after: firstKey, count: 0 } },
    Effect.fnUntraced(function* ({ after, count }) {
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
    }),
  )

/** Many commits, while visitors and editors are asked to come back shortly. The last one opens the site. */
export const commitWhileClosed = Effect.fnUntraced(function* (params: RewindParams, settled: Settled) {
  const head = yield* step("close the site", closeSite(params), { result: Schema.Int, errors: RewindStopped })
  const stillHolds = head === settled.head && settled.review.converted === 0
  const review = stillHolds ? settled.review : yield* settleForGood(params)
  yield* commitSlices(params, review.changes.count)
  return review
})

export const reopenIfWhole = Effect.fnUntraced(function* (params: RewindParams) {
  const reopen = (yield* Staging).openUnlessPartlyRewound(yield* rewindOf(params))
  yield* (yield* Batch).write(reopen)
})

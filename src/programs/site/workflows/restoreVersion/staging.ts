/** The steps of a rewind that change nothing which anyone can see. A preview takes only these. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { mergeRemarks, remarkLine } from "../../../../lib/site/rewind/Remarks.ts"
import { CurrentRun } from "../../../../services/platform/Steps.ts"
import {
  Review,
  type Rewind,
  type RewindParams,
  RewindStopped,
} from "../../../../services/site/rewind/RestoreVersion.ts"
import { type Pass, Staging } from "../../../../services/site/rewind/Staging.ts"
import { Timeline } from "../../../../services/site/rewind/Timeline.ts"
import { chunked } from "../../../platform/inChunks.ts"
import { type Conversions, convertPage } from "./convert.ts"

export const rewindOf = Effect.fnUntraced(function* (params: RewindParams) {
  const { id, actor } = yield* CurrentRun
  const rewind: Rewind = { ...params, runId: id, actor, now: yield* Clock.currentTimeMillis }
  return rewind
})

export const discard = Effect.fnUntraced(function* (params: RewindParams) {
  const [staging, rewind] = [yield* Staging, yield* rewindOf(params)]
  yield* Effect.repeat(staging.discardSome(rewind), { while: (more) => more })
})

const requireSameSite = Effect.fnUntraced(function* ({ epoch }: RewindParams) {
  if ((yield* (yield* Timeline).present).epoch === epoch) return
  yield* new RewindStopped({ message: "The site was replaced from a backup after this was asked for." })
})

/** A retry starts over, so it first removes what its earlier try staged. */
export const prepare = (params: RewindParams) => Effect.andThen(requireSameSite(params), discard(params))

export const stagePass = (params: RewindParams, pass: Pass) =>
  chunked({ cursor: Schema.Int, from: params.to }, function* (after) {
    const { write, until } = yield* (yield* Staging).stage(yield* rewindOf(params), pass, after)
    const progress = { done: until - params.to, total: params.seen - params.to, unit: "commits" }
    return { cursor: until, done: until >= params.seen, writes: [write], progress }
  })

/**
 * Stops a rewind that would now do more than its preview showed. A later edit can resolve a conflict, which frees an
 * entity to be rewound, or fill in a field that the rewind removes.
 */
const requireAsPreviewed = Effect.fnUntraced(function* (rewind: Rewind, { changes, conflicts }: Review) {
  const { previewed } = rewind
  if (previewed === undefined) return
  const staying = new Set(conflicts.items.map(({ type, id }) => `${type} ${id}`))
  const freed = conflicts.count === staying.size && previewed.spared.some((entity) => !staying.has(entity))
  if (changes.count > previewed.changes || freed || (yield* (yield* Staging).removesFieldInUse(rewind))) {
    yield* new RewindStopped({
      message:
        "Nothing was rewound: after later edits, it would take back more than the preview showed. Preview it again.",
    })
  }
})

/** Settles conflicts as of now. Gives what would then happen, and the last commit that was taken into account. */
export const settle = Effect.fnUntraced(function* (rewind: Rewind) {
  const staging = yield* Staging
  const head = yield* staging.reconcile(rewind)
  const review = yield* staging.review(rewind)
  yield* requireAsPreviewed(rewind, review)
  return { head, review }
})

export const withConversions = (review: Review, { documents, obstacles }: Conversions): Review => ({
  ...review,
  converted: review.converted + documents.length,
  obstacles: mergeRemarks(review.obstacles, { count: obstacles.length, items: obstacles }),
})

const Settled = Schema.Struct({ head: Schema.Int, review: Review })

/** `settled` is null until the first chunk has run, and `after` is the id of the last document looked at. */
const Reviewed = Schema.Struct({ settled: Schema.NullOr(Settled), after: Schema.String })

export const nextReviewed = Effect.fnUntraced(function* (rewind: Rewind, { settled, after }: typeof Reviewed.Type) {
  const { head, review } = settled ?? (yield* settle(rewind))
  const conversions = yield* convertPage(rewind, after)
  const cursor = { settled: { head, review: withConversions(review, conversions) }, after: conversions.next ?? "" }
  return { conversions, cursor, done: conversions.next === null }
})

// A page of large documents reads and writes up to 100 blobs.
export const reviewOptions = { cursor: Reviewed, from: { settled: null, after: "" }, chunksPerStep: 8 }

/** A preview holds no lock, so a restore may have begun under it. Then neither its result nor its error counts. */
export const reviewChanges = (params: RewindParams) =>
  chunked({ ...reviewOptions, errors: RewindStopped }, function* (at) {
    const reviewed = yield* Effect.exit(nextReviewed(yield* rewindOf(params), at))
    yield* requireSameSite(params)
    return yield* reviewed
  })

export const requireNoObstacles = ({ obstacles }: Review): Effect.Effect<void, RewindStopped> => {
  if (obstacles.count === 0) return Effect.void
  const lines = [
    `Nothing was rewound. In the way: ${obstacles.count}`,
    ...obstacles.items.slice(0, 20).map((remark) => `  ${remarkLine(remark)}`),
    obstacles.items.some(({ kind }) => kind === "pruned")
      ? "Choose a later moment, limit the rewind, or restore a backup from then."
      : "Edit or clear those values, and rewind again.",
  ]
  return Effect.fail(new RewindStopped({ message: lines.join("\n") }))
}

import * as Effect from "effect/Effect"
import type { Discarded } from "../../services/site/api/ReleasesApi.ts"

/** Repeats the request that discards a release until all of it is gone. Gives the drafts that were kept. */
export const discardWhole = Effect.fnUntraced(function* <E, R>(request: Effect.Effect<Discarded, E, R>) {
  const kept: Array<Discarded["kept"][number]> = []
  for (;;) {
    const part = yield* request
    kept.push(...part.kept)
    if (part.remaining === 0) return kept
  }
})

export const keptInWords = (kept: Discarded["kept"]): string =>
  kept.length === 0
    ? "The release and its drafts are discarded."
    : `The release is discarded. These drafts could not be taken back, so check them: ${kept.map(({ title }) => title || "Untitled").join(", ")}.`

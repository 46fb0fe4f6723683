/** Records purges, and refuses those that Cloudflare would. */
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import {
  EdgeCache,
  maxTagsPerPurge,
  type Purge,
  PurgeRefused,
  purgesPerMinute,
} from "../../../services/site/public/EdgeCache.ts"
import { Seam } from "../Seam.ts"

type Recorded = Purge & { readonly at: number }

/** Those that were carried out, oldest first. */
export class Purges extends Context.Service<Purges, ReadonlyArray<Recorded>>()("pawl/memory/Purges") {}

const validTag = /^[!-~]{1,1024}$/

const make = Effect.map(Seam, (seam) => {
  const purges: Array<Recorded> = []
  const carryOut = (purge: Purge, at: number): void => {
    if ("tags" in purge && purge.tags.length > maxTagsPerPurge) throw new Error("Too many tags.")
    if ("tags" in purge && !purge.tags.every((tag) => validTag.test(tag))) throw new Error("A tag is not valid.")
    if (at - (purges.at(-purgesPerMinute)?.at ?? -Infinity) <= 60_000) throw new Error("Rate limited.")
    purges.push({ ...purge, at })
  }
  return Context.make(EdgeCache, {
    purge: (purge) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) =>
        Effect.tryPromise({
          try: () =>
            seam.through({ target: "edge", operation: "purge", detail: JSON.stringify(purge) }, () =>
              carryOut(purge, now),
            ),
          catch: (cause) => new PurgeRefused({ reason: String(cause) }),
        }),
      ),
  }).pipe(Context.add(Purges, purges))
})

export const layer: Layer.Layer<EdgeCache | Purges, never, Seam> = Layer.effectContext(make)

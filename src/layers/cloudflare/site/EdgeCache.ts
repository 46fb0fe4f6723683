import { exports } from "cloudflare:workers"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { EdgeCache, type Purge, PurgeRefused } from "../../../services/site/public/EdgeCache.ts"

/** A purge reaches only the entries of the entrypoint that asks, so the keeper asks through the one that serves pages. */
interface Entrypoints {
  readonly default: { purge(purge: Purge): Promise<CachePurgeResult> }
}

const noCache = { code: 0, message: "The Worker has no cache. Its configuration needs [cache] with enabled = true." }

/** For that entrypoint. Only the local runtime rightly has no cache, and so nothing to purge. */
export const purgeOwnCache = async (
  cache: CacheContext | undefined,
  purge: Purge,
  local = false,
): Promise<CachePurgeResult> =>
  cache?.purge("tags" in purge ? { tags: [...purge.tags] } : purge) ?? {
    success: local,
    errors: local ? [] : [noCache],
  }

export const layer: Layer.Layer<EdgeCache> = Layer.succeed(EdgeCache, {
  purge: (purge) =>
    Effect.tryPromise({
      try: () => (exports as Entrypoints).default.purge(purge),
      catch: (cause) => new PurgeRefused({ reason: String(cause) }),
    }).pipe(
      // A purge that is throttled does not throw.
      Effect.flatMap(({ success, errors }) =>
        success ? Effect.void : new PurgeRefused({ reason: errors.map(({ message }) => message).join(" ") }),
      ),
    ),
})

import * as Effect from "effect/Effect"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import type { PublicChanges } from "../../../services/site/api/HeadlessApi.ts"
import { ChangeFeed, cursorOf, markOf } from "../../../services/site/public/ChangeFeed.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"

export const headless = HttpApiBuilder.group(SiteApi, "headless", (handlers) =>
  handlers.handleAll({
    changes: Effect.fnUntraced(function* ({ query }) {
      const { latest, everything, changed, withdrawn, site } = yield* (yield* ChangeFeed).since(markOf(query.since))
      const changes: PublicChanges = { cursor: cursorOf(latest), everything, changed, withdrawn, site }
      // A build that a webhook has started must not be told, by a cache, that nothing has changed.
      const headers = { "access-control-allow-origin": "*", "cache-control": "no-store" }
      return HttpServerResponse.jsonUnsafe(changes, { headers })
    }),
  }),
)

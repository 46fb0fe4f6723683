import * as Effect from "effect/Effect"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import { readSettings } from "../../../services/site/Entities.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"

/** Where this Worker is known to answer: at SITE_ORIGIN, and wherever this request reached it. */
export const deployedOrigins: Effect.Effect<ReadonlyArray<string>, never, SiteConfig | HttpServerRequest> = Effect.gen(
  function* () {
    return [(yield* SiteConfig).origin, new URL((yield* HttpServerRequest).originalUrl).origin]
  },
)

/** Those, and the one in the settings, which costs a read. */
export const ownOrigins = Effect.gen(function* () {
  return [(yield* readSettings).origin, ...(yield* deployedOrigins)]
})

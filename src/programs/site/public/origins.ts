import * as Effect from "effect/Effect"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import { readSettings } from "../../../services/site/Entities.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"

export const requestOrigin = HttpServerRequest.useSync(({ originalUrl }) => new URL(originalUrl).origin)

/** The origin to use while the setting is empty. */
export const fallbackOrigin = Effect.gen(function* () {
  return (yield* SiteConfig).origin || (yield* requestOrigin)
})

/** Where this Worker is known to answer: at SITE_ORIGIN, and wherever this request reached it. */
export const deployedOrigins = Effect.gen(function* () {
  return [(yield* SiteConfig).origin, yield* requestOrigin]
})

/** Those, and the one in the settings, which costs a read. */
export const ownOrigins = Effect.gen(function* () {
  return [(yield* readSettings).origin, ...(yield* deployedOrigins)]
})

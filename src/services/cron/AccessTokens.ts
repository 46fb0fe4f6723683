/** The tokens that Cloudflare Access adds to the requests that it lets through. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Unauthorized, Unavailable } from "../platform/Refusals.ts"

export interface AccessApplication {
  /** The team's origin, as in https://acme.cloudflareaccess.com. */
  readonly issuer: string
  readonly audience: string
}

export class AccessTokens extends Context.Service<
  AccessTokens,
  {
    /** Gives the person's email address. */
    verify(token: string, application: AccessApplication): Effect.Effect<string, Unauthorized | Unavailable>
  }
>()("pawl/cron/AccessTokens") {}

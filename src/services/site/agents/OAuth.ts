/**
 * OAuth 2.1 for MCP clients. A grant is an API token that the client is never shown: its access tokens stand for that
 * one, at /mcp only. So rights, history and revocation are those of any token.
 */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { BadRequest } from "../../platform/Refusals.ts"
import type { StorageError } from "../../platform/StorageError.ts"

export const oauthPaths = {
  authorize: "/api/oauth/authorize",
  token: "/api/oauth/token",
  register: "/api/oauth/register",
} as const

/** A connection that is not used for this long ends. */
export const idleDays = 90

/** Who is asking, as the consent screen must show it. */
export const Client = Schema.Struct({
  /** As the client gives it. */
  name: Schema.String,
  /** The host that publishes its metadata. A client that registered itself has none, and nothing vouches for it. */
  domain: Schema.NullOr(Schema.String),
  /** The host, or the app's own scheme, to which the browser takes the access. */
  destination: Schema.String,
  /** That is on the person's own computer. */
  isLocal: Schema.Boolean,
})
export type Client = typeof Client.Type

/** A valid request of a client. Either answer is the address to which the browser goes next. */
export interface Authorization {
  readonly client: Client
  readonly denial: string
  grant(personId: string, apiToken: string): Effect.Effect<string, BadRequest | StorageError>
}

/** The issuer is whichever origin the site was reached at. */
export class OAuth extends Context.Service<
  OAuth,
  {
    /** Metadata, registration, and issuing and revoking tokens. A grant ends once its API token no longer `works`. */
    answer<R>(
      request: Request,
      works: (apiToken: string) => Effect.Effect<boolean, StorageError, R>,
    ): Effect.Effect<Response, StorageError, R>
    /** `query` is the one with which the client sent the browser to the authorization endpoint. */
    authorization(origin: string, query: string): Effect.Effect<Authorization, BadRequest | StorageError>
    apiTokenOf(origin: string, accessToken: string): Effect.Effect<string | undefined, StorageError>
  }
>()("pawl/site/OAuth") {}

/** OAuth by Cloudflare's provider library, which is evaluated only once a client calls. */
import type * as Library from "@cloudflare/workers-oauth-provider"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { dayMs } from "../../../lib/platform/Durations.ts"
import { BadRequest } from "../../../services/platform/Refusals.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { mcpPath } from "../../../services/site/agents/Mcp.ts"
import { type Authorization, type Client, idleDays, OAuth, oauthPaths } from "../../../services/site/agents/OAuth.ts"
import { Database } from "../../sql/Database.ts"
import { oauthRecords } from "../../sql/site/OAuthRecords.ts"

/** The library encrypts these with a key that only the client's own tokens unwrap. */
interface Props {
  readonly apiToken: string
}

const library = Effect.promise(() => import("./oauthLibrary.ts"))

const idleSeconds = (idleDays * dayMs) / 1000

const serverAt = (origin: string, more: Pick<Library.OAuthProviderOptions, "tokenExchangeCallback"> = {}) =>
  Effect.map(
    library,
    ({ OAuthAuthorizationServer }) =>
      new OAuthAuthorizationServer<object>({
        issuer: origin,
        resources: [origin + mcpPath],
        authorizeEndpoint: origin + oauthPaths.authorize,
        tokenEndpoint: origin + oauthPaths.token,
        clientRegistrationEndpoint: origin + oauthPaths.register,
        clientIdMetadataDocumentEnabled: true,
        // Editors that run on a desktop are called back by a scheme of their own.
        allowPrivateUseRedirectUris: true,
        refreshTokenTTL: idleSeconds,
        refreshTokenIdleTTL: idleSeconds,
        clientRegistrationTTL: 2 * idleSeconds,
        ...more,
      }),
  )

const calling = <A>(call: () => Promise<A>): Effect.Effect<A, StorageError> =>
  Effect.catchDefect(Effect.promise(call), (error) => (error instanceof StorageError ? error : Effect.die(error)))

/** For the calls that check a client's request. */
const checking = Effect.fnUntraced(function* <A>(call: () => Promise<A>) {
  const { AuthorizationError, CimdFetchError } = yield* library
  const refusal = (cause: string) => new BadRequest({ message: `The app's request cannot be used: ${cause}.` })
  return yield* Effect.catchDefect(calling(call), (error) => {
    if (error instanceof AuthorizationError) return refusal(error.description)
    return error instanceof CimdFetchError ? refusal("its description could not be fetched") : Effect.die(error)
  })
})

const clientOf = (described: Library.ConsentDescription): Client => {
  const { clientName: name, clientDomain: domain = null, redirectUri, redirectHost, redirectIsLoopback } = described
  const { protocol } = new URL(redirectUri)
  // Any app can take a scheme of its own, and the host in such an address says nothing of who gets the access.
  return /^https?:$/.test(protocol)
    ? { name, domain, destination: redirectHost, isLocal: redirectIsLoopback }
    : { name, domain, destination: `${protocol}//`, isLocal: true }
}

export const layer = Layer.effect(
  OAuth,
  Effect.map(Database, (db) => {
    const env = { OAUTH_KV: oauthRecords(db) }
    return OAuth.of({
      answer: Effect.fnUntraced(function* (request, works) {
        const { OAuthError } = yield* library
        const run = Effect.runPromiseWith(yield* Effect.context<Effect.Services<ReturnType<typeof works>>>())
        const server = yield* serverAt(new URL(request.url).origin, {
          tokenExchangeCallback: async ({ props }) => {
            if (await run(works((props as Props).apiToken))) return
            throw new OAuthError("invalid_grant", { description: "Access was revoked" })
          },
        })
        // The execution context is only passed on to handlers, of which this server has none.
        return yield* calling(() => server.fetch(request, env, undefined as never))
      }),

      authorization: Effect.fnUntraced(function* (origin, query) {
        const api = (yield* serverAt(origin)).getOAuthApi(env)
        const request = yield* checking(() =>
          api.parseAuthRequest(new Request(`${origin}${oauthPaths.authorize}?${query}`)),
        )
        const described = yield* checking(() => api.describeConsent(request))
        const authorization: Authorization = {
          client: clientOf(described),
          denial: (yield* library).authorizationErrorRedirect(request, "access_denied"),
          grant: (userId, apiToken) => {
            const props: Props = { apiToken }
            // One person may connect one client from several devices.
            const grant = { request, userId, props, scope: request.scope, metadata: {}, revokeExistingGrants: false }
            return checking(async () => (await api.completeAuthorization(grant)).redirectTo)
          },
        }
        return authorization
      }),

      apiTokenOf: Effect.fnUntraced(function* (origin, accessToken) {
        const server = yield* serverAt(origin)
        return (yield* calling(() => server.validateToken<Props>(origin + mcpPath, accessToken, env)))?.props.apiToken
      }),
    })
  }),
)

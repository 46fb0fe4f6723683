/** The MCP endpoint, and the OAuth endpoints by which a client gets access to it. None of them reads a cookie. */
import * as Effect from "effect/Effect"
import * as HttpServerRequest from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { CurrentActor } from "../../../services/site/Access.ts"
import { Mcp, mcpPath } from "../../../services/site/agents/Mcp.ts"
import { OAuth, oauthPaths } from "../../../services/site/agents/OAuth.ts"
import { consolePath } from "../../../services/site/ConsolePage.ts"
import { throttleStranger } from "../people/throttle.ts"
import { actorOfBearer, presentedBearer } from "../people/tokens.ts"
import { requestOrigin } from "../public/origins.ts"
import { type Routes, Send, sendTo } from "./client.ts"
import { instructions, tools, type ToolServices } from "./tools.ts"

const metadataPath = "/.well-known/oauth-protected-resource"

/** Any page may call, since a request has only the rights of the token that it carries. */
const crossOrigin = {
  "access-control-allow-origin": "*",
  "access-control-allow-methods": "GET, POST, DELETE",
  "access-control-allow-headers": "authorization, *",
  "access-control-expose-headers": "*",
}

const oauthError = (status: number, error: string, description: string, headers: Record<string, string> = {}) =>
  HttpServerResponse.jsonUnsafe({ error, error_description: description }, { status, headers })

const webRequest = HttpServerRequest.HttpServerRequest.use((request) => Effect.orDie(HttpServerRequest.toWeb(request)))

const serveMcp = Effect.fnUntraced(function* <R>(routes: Routes<R>) {
  const [origin, bearer] = [yield* requestOrigin, yield* presentedBearer]
  // The library's access tokens have colons, and API tokens have none.
  const token = (bearer?.includes(":") && (yield* (yield* OAuth).apiTokenOf(origin, bearer))) || bearer
  const actor = token === undefined ? undefined : yield* actorOfBearer(token)
  if (token === undefined || actor === undefined) {
    const challenge = `Bearer resource_metadata="${origin}${metadataPath}${mcpPath}"${bearer ? ', error="invalid_token"' : ""}`
    return oauthError(401, "invalid_token", "Send an API token, or sign in by OAuth.", {
      "www-authenticate": challenge,
    })
  }
  const offered = tools.filter(({ needs }) => needs.every((permission) => actor.permissions.includes(permission)))
  return yield* (yield* Mcp)
    .answer<ToolServices>(yield* webRequest, { instructions, tools: offered })
    .pipe(
      Effect.provideService(Send, yield* sendTo(routes, origin, token)),
      Effect.provideService(CurrentActor, actor),
      Effect.map(HttpServerResponse.fromWeb),
    )
})

const resourceMetadata = Effect.map(requestOrigin, (origin) =>
  HttpServerResponse.jsonUnsafe({
    resource: origin + mcpPath,
    authorization_servers: [origin],
    bearer_methods_supported: ["header"],
  }),
)

const maxOAuthBodyLength = 20_000

/** In 15 minutes from one address. Either can make the site store something, or fetch a client's description. */
const allowances: Partial<Record<string, number>> = { [oauthPaths.register]: 50, [oauthPaths.token]: 500 }

const serveOAuth = Effect.fnUntraced(
  function* (url: URL) {
    const { method, headers, text } = yield* HttpServerRequest.HttpServerRequest
    const allowance = method === "POST" ? allowances[url.pathname] : undefined
    if (allowance !== undefined) yield* throttleStranger(url.pathname, allowance)
    const body = allowance === undefined ? undefined : yield* text
    if (body && body.length > maxOAuthBodyLength) {
      return oauthError(413, "invalid_request", `The body is over ${maxOAuthBodyLength} characters.`)
    }
    const works = (token: string) => Effect.map(actorOfBearer(token), Boolean)
    return HttpServerResponse.fromWeb(yield* (yield* OAuth).answer(new Request(url, { method, headers, body }), works))
  },
  Effect.catchTag("TooManyAttempts", ({ message, retryAfterSeconds }) =>
    Effect.succeed(oauthError(429, "temporarily_unavailable", message, { "retry-after": String(retryAfterSeconds) })),
  ),
)

/** Only the console can act for a person, so it is the console that asks them. */
const toConsentScreen = ({ search }: URL) =>
  HttpServerResponse.redirect(`${consolePath}#/connect?request=${encodeURIComponent(search.slice(1))}`)

/** `routes` answers the API's requests. */
export const serveAgents = Effect.fnUntraced(
  function* <R>(routes: Routes<R>) {
    const { method, originalUrl } = yield* HttpServerRequest.HttpServerRequest
    const url = new URL(originalUrl)
    if (method === "OPTIONS") return HttpServerResponse.empty()
    if (url.pathname.startsWith(mcpPath)) return yield* serveMcp(routes)
    if (url.pathname.startsWith(metadataPath)) return yield* resourceMetadata
    return url.pathname === oauthPaths.authorize ? toConsentScreen(url) : yield* serveOAuth(url)
  },
  Effect.map(HttpServerResponse.setHeaders(crossOrigin)),
)

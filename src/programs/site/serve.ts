import * as Effect from "effect/Effect"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import { setHeader } from "effect/http/HttpServerResponse"
import { limits } from "../../services/site/model/Limits.ts"
import { answer } from "../platform/answer.ts"
import { visit } from "./public/visit.ts"
import type { buildRouter } from "./routes.ts"

const routed = /^\/(?:(?:api|admin|_pawl\/console)(?:[/?]|$)|media\/media_)/

/** Any page may read these, refusals too. They take no cookie. */
const publicApi = /^\/api\/(?:changes|counts|documents|menus|redirects|search|settings|terms)(?:[/?]|$)/

const agentsPaths = /^\/(?:(mcp)\/?(?:\?|$)|api\/oauth\/|\.well-known\/oauth-)/

/** A site may have a page at /mcp, which a visitor's GET still gets. */
const isForAgents = ({ url, method, headers }: HttpServerRequest): boolean => {
  const match = agentsPaths.exec(url)
  if (match?.[1] === undefined) return match !== null
  return !["GET", "HEAD"].includes(method) || "authorization" in headers || /event-stream/.test(headers.accept ?? "")
}

/** Builds, without I/O, the program that answers each request to the site. */
export const serveSite = Effect.map(Effect.context<Effect.Services<typeof buildRouter>>(), (services) => {
  // The API's modules are evaluated, and its router built, only once it is asked for: a page waits for neither.
  // Only the result is shared, since a request that waits on another's work hangs.
  let router: Effect.Success<typeof buildRouter> | undefined
  const load = Effect.promise(() => import("./routes.ts")).pipe(
    // Handlers keep the services that they are built with, which must not include the first request.
    Effect.flatMap(({ buildRouter }) => Effect.setContext(buildRouter, services)),
    Effect.flatMap((built) => (router = built)),
  )
  const api = Effect.suspend(() => router ?? load)
  const agents = Effect.promise(() => import("./agents/serveAgents.ts")).pipe(
    Effect.flatMap(({ serveAgents }) => serveAgents(answer(api, limits.requestBytes))),
  )
  const site = Effect.gen(function* () {
    const request = yield* HttpServerRequest
    if (isForAgents(request)) return yield* agents
    if (publicApi.test(request.url)) return setHeader(yield* api, "access-control-allow-origin", "*")
    return routed.test(request.url) ? yield* api : yield* visit
  })
  return answer(site, limits.requestBytes)
})

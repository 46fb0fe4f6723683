/** Tools do their work through the API, so they obey whatever it checks. Their requests never leave the isolate. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import type { HttpClientResponse } from "effect/http/HttpClientResponse"
import * as HttpServerRequest from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { SiteApi } from "../../../services/site/SiteApi.ts"

export type Routes<R> = Effect.Effect<HttpServerResponse.HttpServerResponse, never, R>

/** Hands a request to the API's routes, with the agent's token. */
export class Send extends Context.Service<
  Send,
  (request: HttpClientRequest.HttpClientRequest) => Effect.Effect<HttpClientResponse>
>()("pawl/site/agents/Send") {}

export const sendTo = Effect.fnUntraced(function* <R>(routes: Routes<R>, origin: string, token: string) {
  const services = yield* Effect.context<R>()
  return Send.of((relative) => {
    const request = relative.pipe(HttpClientRequest.prependUrl(origin), HttpClientRequest.bearerToken(token))
    const received = HttpServerRequest.fromClientRequest(request)
    return routes.pipe(
      Effect.provideContext(Context.add(services, HttpServerRequest.HttpServerRequest, received)),
      Effect.map((response) => HttpServerResponse.toClientResponse(response, { request })),
    )
  })
})

const httpClient: HttpClient.HttpClient.With<never, Send> = HttpClient.makeWith(
  (prepared: Effect.Effect<HttpClientRequest.HttpClientRequest, never, Send>) =>
    Send.use((send) => Effect.flatMap(prepared, send)),
  Effect.succeed,
)

const makeApi = HttpApiClient.makeWith(SiteApi, { httpClient })

export type Api = Effect.Success<typeof makeApi>

let built: Api | undefined

/** Building it takes milliseconds, so it is kept. Only the result is shared: a request that waits on another's work hangs. */
export const apiClient = Effect.suspend(() =>
  built ? Effect.succeed(built) : Effect.map(makeApi, (api) => (built = api)),
)

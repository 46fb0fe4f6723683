/** Tools do their work through the API, so they obey whatever it checks. Their requests never leave the isolate. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as HttpServerRequest from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import { SiteApi } from "../../../services/site/SiteApi.ts"

export type Routes<R> = Effect.Effect<HttpServerResponse.HttpServerResponse, never, R>

/** The API, as the agent's token may use it. */
export class Api extends Context.Service<Api, HttpApiClient.ForApi<typeof SiteApi>>()("pawl/site/agents/Api") {}

export const apiClient = Effect.fnUntraced(function* <R>(routes: Routes<R>, origin: string, token: string) {
  const services = yield* Effect.context<R>()
  const httpClient = HttpClient.make((request) => {
    const received = HttpServerRequest.fromClientRequest(HttpClientRequest.bearerToken(request, token))
    return routes.pipe(
      Effect.provideContext(Context.add(services, HttpServerRequest.HttpServerRequest, received)),
      Effect.map((response) => HttpServerResponse.toClientResponse(response, { request })),
    )
  })
  return yield* HttpApiClient.makeWith(SiteApi, { httpClient, baseUrl: origin })
})

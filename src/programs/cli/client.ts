import * as Effect from "effect/Effect"
import type * as HttpApi from "effect/http-api/HttpApi"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import type * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientError from "effect/http/HttpClientError"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as Schedule from "effect/Schedule"
import { Endpoints, type WorkerName } from "../../services/cli/Endpoints.ts"

/** Sends requests for a path to a Worker, with its token. For uploads and downloads; otherwise use `clientOf`. */
export const httpClientOf = Effect.fnUntraced(function* (worker: WorkerName) {
  const { url, token } = yield* (yield* Endpoints).find(worker)
  return HttpClient.mapRequest(yield* HttpClient.HttpClient, (request) =>
    request.pipe(HttpClientRequest.prependUrl(url), HttpClientRequest.bearerToken(token)),
  )
})

/** Sends a request again if its reply is lost. Only for requests that are safe to repeat. */
export const withRetries = (client: HttpClient.HttpClient): HttpClient.HttpClient =>
  HttpClient.retryTransient(client, { schedule: Schedule.exponential("250 millis"), times: 2 })

/** No route of a contract answers in HTML, so a web page comes from a sign-in, a proxy or some other site. */
export const withoutPages = (client: HttpClient.HttpClient): HttpClient.HttpClient =>
  HttpClient.filterOrFail(
    client,
    ({ headers }) => !headers["content-type"]?.startsWith("text/html"),
    (response) =>
      new HttpClientError.HttpClientError({
        reason: new HttpClientError.StatusCodeError({ request: response.request, response }),
      }),
  )

/** The typed client of a Worker's contract, as in `yield* clientOf("cron", CronApi)`. */
export const clientOf = <Id extends string, Groups extends HttpApiGroup.Constraint>(
  worker: WorkerName,
  api: HttpApi.HttpApi<Id, Groups>,
) => Effect.flatMap(httpClientOf(worker), (client) => HttpApiClient.makeWith(api, { httpClient: withoutPages(client) }))

import * as Effect from "effect/Effect"
import type * as HttpApi from "effect/http-api/HttpApi"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import type * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import { Endpoints, type WorkerName } from "../../services/cli/Endpoints.ts"

/** Sends requests for a path to a Worker, with its token. For uploads and downloads; otherwise use `clientOf`. */
export const httpClientOf = Effect.fnUntraced(function* (worker: WorkerName) {
  const { url, token } = yield* (yield* Endpoints).find(worker)
  return HttpClient.mapRequest(yield* HttpClient.HttpClient, (request) =>
    request.pipe(HttpClientRequest.prependUrl(url), HttpClientRequest.bearerToken(token)),
  )
})

/** The typed client of a Worker's contract, as in `yield* clientOf("cron", CronApi)`. */
export const clientOf = <Id extends string, Groups extends HttpApiGroup.Constraint>(
  worker: WorkerName,
  api: HttpApi.HttpApi<Id, Groups>,
) => Effect.flatMap(httpClientOf(worker), (httpClient) => HttpApiClient.makeWith(api, { httpClient }))

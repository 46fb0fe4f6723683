/** The rest of the internet. A host that no test serves cannot be reached. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import { HttpClientError, TransportError } from "effect/http/HttpClientError"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as HttpClientResponse from "effect/http/HttpClientResponse"
import * as Layer from "effect/Layer"
import { Seam } from "./Seam.ts"

type Handler = (request: Request) => Response | Promise<Response>

export class Hosts extends Context.Service<Hosts, { serve(host: string, handler: Handler): Effect.Effect<void> }>()(
  "pawl/memory/Hosts",
) {}

export const layer: Layer.Layer<Hosts | HttpClient.HttpClient, never, Seam> = Layer.effectContext(
  Effect.map(Seam, (seam) => {
    const handlers = new Map<string, Handler>()
    const answer = (request: Request, { host }: URL) =>
      handlers.get(host)?.(request) ?? Promise.reject(new Error(`No host ${host}`))
    const client = HttpClient.make((request, url) =>
      HttpClientRequest.toWeb(request).pipe(
        Effect.flatMap((web) =>
          Effect.tryPromise(() =>
            seam.through({ target: "hosts", operation: request.method, detail: url.href }, () => answer(web, url)),
          ),
        ),
        Effect.mapBoth({
          onSuccess: (response) => HttpClientResponse.fromWeb(request, response),
          onFailure: (cause) => new HttpClientError({ reason: new TransportError({ request, cause }) }),
        }),
      ),
    )
    return Context.make(HttpClient.HttpClient, client).pipe(
      Context.add(Hosts, { serve: (host, handler) => Effect.sync(() => void handlers.set(host, handler)) }),
    )
  }),
)

import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import type { HttpClientResponse } from "effect/http/HttpClientResponse"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { ConnectionLost, Peers } from "../../../services/cron/Peers.ts"

const maxBodyBytes = 4 * 1024 * 1024

/** Reads to the end even past the limit: a handler that streams is still working. */
const textOf = ({ headers, text, stream }: HttpClientResponse) => {
  if (Number(headers["content-length"]) <= maxBodyBytes && !("content-encoding" in headers)) return text
  let bytes = 0
  return stream.pipe(
    Stream.catchReason("HttpClientError", "EmptyBodyError", () => Stream.empty),
    Stream.filter((chunk) => (bytes += chunk.length) <= maxBodyBytes),
    Stream.decodeText(),
    Stream.mkString,
    Effect.map((body) => (bytes > maxBodyBytes ? "" : body)),
  )
}

export const layer: Layer.Layer<Peers, never, HttpClient.HttpClient> = Layer.effect(
  Peers,
  Effect.map(HttpClient.HttpClient, (client) =>
    Peers.of({
      send: Effect.fnUntraced(
        function* ({ method, url, headers, body }) {
          const bare = HttpClientRequest.make(method)(url, { headers })
          const request = body === undefined ? bare : HttpClientRequest.bodyText(bare, body, headers["content-type"])
          const reply = yield* HttpClient.withScope(client).execute(request)
          return { status: reply.status, headers: new Headers(reply.headers), body: yield* textOf(reply) }
        },
        Effect.scoped,
        // The client's message holds the address, which may be a secret.
        Effect.mapError(() => new ConnectionLost()),
      ),
    }),
  ),
)

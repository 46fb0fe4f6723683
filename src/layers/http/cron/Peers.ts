import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ConnectionLost, Peers } from "../../../services/cron/Peers.ts"

const maxBodyBytes = 4 * 1024 * 1024

/** Reads to the end even past the limit: a handler that streams is still working. */
const textOf = async (response: Response): Promise<string> => {
  const { body, headers } = response
  const isSmall = Number(headers.get("content-length") ?? Infinity) <= maxBodyBytes && !headers.has("content-encoding")
  if (isSmall) return response.text()
  const decoder = new TextDecoder()
  let text = ""
  let bytes = 0
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length
    text = bytes > maxBodyBytes ? "" : text + decoder.decode(chunk, { stream: true })
  }
  return text
}

export const layerOver = (fetch: (url: string, init: RequestInit) => Promise<Response>): Layer.Layer<Peers> =>
  Layer.succeed(Peers, {
    send: ({ url, ...request }) =>
      Effect.tryPromise({
        try: async (signal) => {
          const response = await fetch(url, { ...request, signal, redirect: "manual", cache: "no-store" })
          return { status: response.status, headers: response.headers, body: await textOf(response) }
        },
        // The runtime's message can hold the URL, and a webhook's URL is a secret.
        catch: () => new ConnectionLost(),
      }),
  })

export const layer: Layer.Layer<Peers> = layerOver((url, init) => fetch(url, init))

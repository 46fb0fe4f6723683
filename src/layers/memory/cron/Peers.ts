/** Other hosts, as web handlers in this process. */
import * as Context from "effect/Context"
import type { Mac } from "effect/crypto/Mac"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import type { AccessTokens } from "../../../services/cron/AccessTokens.ts"
import { maxWaitingCalls, type Peers } from "../../../services/cron/Peers.ts"
import type { Webhooks } from "../../../services/platform/Webhooks.ts"
import * as Client from "../../http/Client.ts"
import * as HttpAccessTokens from "../../http/cron/AccessTokens.ts"
import * as HttpPeers from "../../http/cron/Peers.ts"
import * as HttpWebhooks from "../../http/Webhooks.ts"
import { CurrentInvocation, type Invocation, Seam } from "../Seam.ts"

type Handler = (request: Request) => Response | Promise<Response>

export class Hosts extends Context.Service<Hosts, Map<string, Handler>>()("pawl/memory/cron/Hosts") {}

/** A caller that stops waiting does not stop the handler. */
const unlessAborted = (reply: Promise<Response>, signal: AbortSignal | null | undefined): Promise<Response> =>
  new Promise((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(new Error("The caller stopped waiting.")))
    reply.then(resolve, reject)
  })

/** Where Cloudflare would quietly queue an invocation's seventh waiting call, this loses it. */
const fetch = Layer.effect(
  FetchHttpClient.Fetch,
  Effect.gen(function* () {
    const hosts = yield* Hosts
    const seam = yield* Seam
    const waiting = new Map<Invocation | undefined, number>()
    const count = (invocation: Invocation | undefined, change: number) =>
      waiting.set(invocation, (waiting.get(invocation) ?? 0) + change).get(invocation) ?? 0

    return async (address, { signal, ...init } = {}) => {
      const url = new URL(address as URL | string).href
      const invocation = Fiber.getCurrent()?.getRef(CurrentInvocation)
      try {
        if (count(invocation, 1) > maxWaitingCalls) throw new Error("A seventh call is waiting for its headers.")
        const reply = seam.through({ target: "peers", operation: init.method ?? "GET", detail: url }, () => {
          const handler = hosts.get(new URL(url).origin)
          if (handler === undefined) throw new Error("Connection refused.")
          return handler(new Request(url, init))
        })
        return await unlessAborted(reply, signal)
      } finally {
        if (count(invocation, -1) === 0) waiting.delete(invocation)
      }
    }
  }),
)

export const layer: Layer.Layer<AccessTokens | Peers | Webhooks, never, Hosts | Seam | Mac> = Layer.mergeAll(
  HttpAccessTokens.layer,
  HttpPeers.layer,
  HttpWebhooks.layer,
).pipe(Layer.provide(Client.layer), Layer.provide(fetch))

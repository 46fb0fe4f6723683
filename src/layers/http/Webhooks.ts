import * as Clock from "effect/Clock"
import * as Mac from "effect/crypto/Mac"
import * as Effect from "effect/Effect"
import * as Base64 from "effect/encoding/Base64"
import * as HttpBody from "effect/http/HttpBody"
import * as HttpClient from "effect/http/HttpClient"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { retryTimeOf } from "../../lib/platform/RetryAfter.ts"
import { Webhooks } from "../../services/platform/Webhooks.ts"

const make = Effect.gen(function* () {
  const client = HttpClient.withScope(yield* HttpClient.HttpClient)
  const mac = yield* Mac.Mac

  const sign = Effect.fnUntraced(function* (key: Redacted.Redacted<Uint8Array>, content: string) {
    const tag = yield* mac.sign(yield* Mac.key(Mac.hmacSha256, Redacted.value(key)), new TextEncoder().encode(content))
    return `v1,${Base64.encode(tag)}`
  }, Effect.orDie)

  return Webhooks.of({
    post: Effect.fn("alert")(function* ({ url, key }, id, message) {
      const json = JSON.stringify(message)
      const timestamp = String(Math.floor((yield* Clock.currentTimeMillis) / 1000))
      const headers = {
        // A Worker's fetch sends none, and Discord may block a request without one.
        "user-agent": "pawl/1.0",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        ...(key && { "webhook-signature": yield* sign(key, `${id}.${timestamp}.${json}`) }),
      }
      const reply = yield* client
        .post(Redacted.value(url), { headers, body: HttpBody.text(json, "application/json") })
        .pipe(
          Effect.scoped,
          Effect.timeout("15 seconds"),
          Effect.orElseSucceed(() => undefined),
        )
      const retryAt = retryTimeOf(reply?.headers["retry-after"], yield* Clock.currentTimeMillis)
      return { status: reply?.status ?? 0, retryAt }
    }),
  })
})

export const layer: Layer.Layer<Webhooks, never, HttpClient.HttpClient | Mac.Mac> = Layer.effect(Webhooks, make)

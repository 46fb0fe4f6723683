import { assert, it } from "@effect/vitest"
import * as Mac from "effect/crypto/Mac"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as Client from "../../src/layers/http/Client.ts"
import { layer } from "../../src/layers/http/FailureAlerts.ts"
import * as Webhooks from "../../src/layers/http/Webhooks.ts"
import * as SecureRandom from "../../src/layers/memory/SecureRandom.ts"
import { FailureAlerts } from "../../src/services/platform/FailureAlerts.ts"

const url = "https://hooks.example.test/secret-path"
const alert = { id: "r-1", event: "run.failed", text: "Backup failed.", run: { id: "r" } }

const webhooks = Layer.provide(Webhooks.layer, [Client.layer, Layer.provide(Mac.layerWebCrypto, SecureRandom.layer)])

const sendTo = (fetch, address = url) =>
  FailureAlerts.use((alerts) => alerts.send(alert)).pipe(
    Effect.provide(Layer.provide(layer(address), webhooks)),
    Effect.provideService(FetchHttpClient.Fetch, fetch),
  )

it.effect("posts the alert as JSON, and follows no redirect", () =>
  Effect.gen(function* () {
    let request
    yield* sendTo(async (input, init) => ((request = new Request(input, init)), new Response(null, { status: 204 })))
    assert.deepEqual([request.method, request.url, request.redirect], ["POST", url, "manual"])
    assert.deepEqual(yield* Effect.promise(() => request.json()), { ...alert, content: alert.text })
  }),
)

it.effect("says why a delivery failed without quoting the address", () =>
  Effect.gen(function* () {
    const refused = yield* Effect.flip(sendTo(async () => new Response(null, { status: 302 })))
    const unreachable = yield* Effect.flip(sendTo(() => Promise.reject(new Error(url))))
    assert.deepEqual(
      [refused.message, unreachable.message],
      ["The alert webhook answered 302.", "The alert webhook could not be reached."],
    )
  }),
)

it.effect("sends nothing when no webhook is set", () => sendTo(() => Promise.reject(new Error("called")), ""))

import { assert } from "@effect/vitest"
import * as Mac from "effect/crypto/Mac"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Redacted from "effect/Redacted"
import * as Client from "../../src/layers/http/Client.ts"
import * as Webhooks from "../../src/layers/http/Webhooks.ts"
import { reportFailures } from "../../src/programs/platform/reportFailures.ts"
import { FailureWebhook } from "../../src/services/platform/Webhooks.ts"
import { failing, test } from "./harness.ts"

const url = "https://hooks.example.test/secret-path"

const failingBody = function* () {
  yield* failing
}

/** Gives what was logged. */
const reportThrough = Effect.fnUntraced(function* (fetch, address = url) {
  const logged = []
  yield* reportFailures.run.pipe(
    Effect.provide([
      Layer.provide(Webhooks.layer, [Client.layer, Mac.layerWebCrypto]),
      Logger.layer([Logger.make(({ message }) => logged.push(String(message)))]),
    ]),
    Effect.provideService(FailureWebhook, address ? { url: Redacted.make(address) } : undefined),
    Effect.provideService(FetchHttpClient.Fetch, fetch),
  )
  return logged
})

test("posts the alert as JSON, and follows no redirect", function* ({ run }) {
  const { id } = yield* run(failingBody)
  let request
  yield* reportThrough(
    async (input, init) => ((request = new Request(input, init)), new Response(null, { status: 204 })),
  )
  assert.deepEqual([request.method, request.url, request.redirect], ["POST", url, "manual"])
  const { text, content, ...alert } = yield* Effect.promise(() => request.json())
  assert.deepEqual([alert.id, alert.event, content], [`${id}-1`, "run.failed", text])
})

test("says why a delivery failed without quoting the address", function* ({ run, engine }) {
  yield* run(failingBody)
  const refused = yield* reportThrough(async () => new Response(null, { status: 302 }))
  yield* engine.advance("1 minute")
  const unreachable = yield* reportThrough(() => Promise.reject(new Error(url)))
  assert.deepEqual(
    [refused, unreachable],
    [["The alert webhook answered 302."], ["The alert webhook could not be reached."]],
  )
})

test("sends nothing when no webhook is set", function* ({ run }) {
  yield* run(failingBody)
  assert.deepEqual(yield* reportThrough(() => Promise.reject(new Error("called")), ""), [])
})

/** The whole site in memory, driven through its HTTP interface. */
import { assert, it } from "@effect/vitest"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpEffect from "effect/http/HttpEffect"
import * as Layer from "effect/Layer"
import * as TestClock from "effect/testing/TestClock"
import { Engine, host } from "../../src/layers/memory/Engine.ts"
import { CurrentInvocation, makeInvocation } from "../../src/layers/memory/Seam.ts"
import * as Site from "../../src/layers/memory/site/Site.ts"
import { serveSite } from "../../src/programs/site/serve.ts"
import { workflows } from "../../src/programs/site/workflows.ts"

export const { adminToken, origin } = Site
export const startOfTests = Date.parse("2027-01-04T09:00:00Z")

class Fetch extends Context.Service()("pawl/test/Fetch") {}

export const site = Layer.effect(
  Fetch,
  Effect.gen(function* () {
    return HttpEffect.toWebHandlerWith(yield* Effect.context())(yield* serveSite)
  }),
).pipe(Layer.provide(host(workflows)), Layer.provideMerge(Site.layer))

/** A test with a new, empty site, on the test clock. */
export const siteTest = (name, body, timeout) =>
  it.effect(
    name,
    () => Effect.andThen(TestClock.setTime(startOfTests), Effect.provide(Effect.gen(body), site)),
    timeout,
  )

/** Any request, as a stranger unless `init` has credentials. */
export const visit = Effect.fnUntraced(function* (path, init = {}) {
  const fetch = yield* Fetch
  // Each request has Cloudflare's limits to itself, unless the test has said whose calls these are.
  const invocation = Context.make(CurrentInvocation, (yield* CurrentInvocation) ?? makeInvocation())
  const response = yield* Effect.promise(() => fetch(new Request(origin + path, init), invocation))
  const bytes = new Uint8Array(yield* Effect.promise(() => response.arrayBuffer()))
  const text = new TextDecoder().decode(bytes)
  const isJson = text !== "" && response.headers.get("content-type")?.includes("json")
  return {
    status: response.status,
    headers: response.headers,
    bytes,
    text,
    json: isJson ? JSON.parse(text) : undefined,
  }
})

/** A JSON request to a path under /api/admin. */
export const send = (method, path, body, token = adminToken) =>
  visit(`/api/admin${path}`, {
    method,
    headers: { authorization: `Bearer ${token}`, ...(body !== undefined && { "content-type": "application/json" }) },
    body: body === undefined ? undefined : JSON.stringify(body),
  })

/** As `send`, for a request that must succeed. Gives the reply's JSON. */
export const admin = Effect.fnUntraced(function* (method, path, body, token) {
  const reply = yield* send(method, path, body, token)
  assert.isBelow(reply.status, 300, `${method} ${path}: ${reply.text}`)
  return reply.json
})

/** Lets the run that a 202 reply names go to its end, and gives its record. */
export const finish = ({ runId }) => Engine.use((engine) => engine.finish(runId))

export const createPost = (title, more = {}) =>
  admin("POST", "/documents", { collection: "posts", ...more, fields: { title, ...more.fields } })

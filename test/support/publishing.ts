import { gunzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import * as TestClock from "effect/testing/TestClock"
import { BackgroundWork } from "../../src/layers/memory/Background.ts"
import { Sqlite } from "../../src/layers/memory/Database.ts"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { KeeperWakes } from "../../src/layers/memory/Keeper.ts"
import { keeperRound } from "../../src/programs/platform/keeperRound.ts"
import { Commits } from "../../src/services/site/Commits.ts"
import { created } from "../../src/services/site/model/Entity.ts"
import { Manifest } from "../../src/services/site/packages/Manifest.ts"
import { photo } from "./photos.ts"
import { admin, adminToken, createPost, visit } from "./site.ts"

/** Waits until every run has ended or sleeps, and nothing goes on in the background. */
export const settled = Effect.gen(function* () {
  const background = yield* BackgroundWork
  yield* background.settle
  yield* (yield* Engine).settle
  yield* background.settle
})

/** `action` is publish, unpublish or schedule. Gives the run once it has ended or sleeps. */
export const act = Effect.fnUntraced(function* (id, action, body) {
  const { runId } = yield* admin("POST", `/documents/${id}/${action}`, body)
  yield* settled
  return yield* admin("GET", `/runs/${runId}`)
})

/** Makes a document and publishes it, with every step. */
export const publishPost = Effect.fnUntraced(function* (title, more = {}) {
  const document = yield* createPost(title, more)
  yield* act(document.id, "publish")
  return document
})

export const page = (path) => Effect.map(visit(path), ({ text }) => text)

/** The addresses of a search's hits. */
export const found = (query) =>
  Effect.map(visit(`/api/search?q=${encodeURIComponent(query)}`), ({ json }) => json.hits.map(({ url }) => url))

export { manyPosts } from "./manyPosts.ts"

/** Lets `seconds` pass, giving each of the tasks a turn whenever the keeper would. */
export const keeperFor = Effect.fnUntraced(function* (seconds, tasks) {
  const dueTimes = yield* KeeperWakes
  for (let passed = 0; passed < seconds; passed++) {
    yield* (yield* BackgroundWork).settle
    yield* TestClock.adjust("1 second")
    yield* keeperRound(tasks)(dueTimes)
  }
})

export const uploadPhoto = Effect.fnUntraced(function* (alt = "A tart") {
  const body = yield* Effect.promise(() => photo("jpeg"))
  const headers = { authorization: `Bearer ${adminToken}` }
  return (yield* visit(`/api/admin/media?name=tart.jpg&alt=${alt}`, { method: "POST", headers, body })).json
})

/** Each stored page's body by its path, which is null if the page is in R2. */
export const storedPages = Effect.map(Sqlite, (sqlite) =>
  Object.fromEntries(
    sqlite
      .prepare("SELECT path, body FROM stored_pages")
      .all()
      .map(({ path, body }) => [path, body && String(gunzipSync(Buffer.from(body, "base64")))]),
  ),
)

/** Moves the clock on until the requests are answered, since those that keep losing pause. */
export const whileTimePasses = Effect.fnUntraced(function* (requests) {
  const clock = yield* Effect.forkChild(Effect.forever(TestClock.adjust("20 millis")))
  return yield* Effect.ensuring(requests, Fiber.interrupt(clock))
})

/** The record of an enabled plugin that takes these events, without its files. */
export const subscribe = Effect.fnUntraced(function* (id, ...events) {
  const manifest = Schema.decodeSync(Manifest)({ format: 1, kind: "plugin", id, name: id, version: "1.0.0", events })
  const state = { manifest, digest: "", archive: "", key: null, enabled: true }
  yield* (yield* Commits).commit({ actor: "admin", action: "install", changes: [created("package", id, state)] })
})

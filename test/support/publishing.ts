import * as Effect from "effect/Effect"
import { BackgroundWork } from "../../src/layers/memory/Background.ts"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { admin, createPost, visit } from "./site.ts"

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

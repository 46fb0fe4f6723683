import * as Effect from "effect/Effect"
import { settled } from "./publishing.ts"
import { admin } from "./site.ts"

export const add = (release, document, action = "publish") =>
  admin("PUT", `/releases/${release}/documents/${document}`, { action })

/** A release that publishes these documents. Gives its id. */
export const releaseOf = Effect.fnUntraced(function* (documents, name = "Launch") {
  const { id } = yield* admin("POST", "/releases", { name })
  for (const document of documents) yield* add(id, document.id)
  return id
})

/** `action` is publish, schedule or undo. Gives the run once it has ended or sleeps. */
export const actOn = Effect.fnUntraced(function* (release, action, body) {
  const { runId } = yield* admin("POST", `/releases/${release}/${action}`, body)
  yield* settled
  return yield* admin("GET", `/runs/${runId}`)
})

export const problemsOf = (release) =>
  Effect.map(admin("GET", `/releases/${release}`), ({ problems }) =>
    problems.map(({ label, kind }) => `${label}: ${kind}`),
  )

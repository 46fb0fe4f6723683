/** A draft takes an address after a request has found it free, and before that request commits. */
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/testing/TestClock"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { publishPost, settled, whileTimePasses } from "../support/publishing.ts"
import { actOn, add, releaseOf } from "../support/releases.ts"
import { admin, createPost, send, siteTest, visit } from "../support/site.ts"

const overtakenAt = Effect.fnUntraced(function* (path, request) {
  const [reached, taken] = [Promise.withResolvers(), Promise.withResolvers()]
  const seam = yield* Seam
  yield* seam.inject(({ detail }) =>
    detail.includes("INSERT INTO commits") ? (reached.resolve(), taken.promise) : undefined,
  )
  const sent = yield* Effect.forkChild(request)
  yield* Effect.promise(() => reached.promise)
  yield* seam.heal
  yield* createPost("Quicker", { path })
  taken.resolve()
  const reply = yield* whileTimePasses(Fiber.join(sent))
  yield* settled
  expect((yield* visit(path)).status).toBe(404)
  return reply
})

siteTest("a release is refused", function* () {
  const post = yield* createPost("Offer", { path: "/offer" })
  const release = yield* releaseOf([post])
  yield* admin("PATCH", `/documents/${post.id}`, { path: "/later" })
  expect((yield* overtakenAt("/offer", send("POST", `/releases/${release}/publish`))).status).toBe(409)
})

siteTest("an undo leaves the document down", function* () {
  const post = yield* publishPost("Offer", { path: "/offer" })
  const release = yield* releaseOf([])
  yield* add(release, post.id, "unpublish")
  yield* actOn(release, "publish")
  yield* admin("PATCH", `/documents/${post.id}`, { path: "/later" })
  const { json } = yield* overtakenAt("/offer", send("POST", `/releases/${release}/undo`))
  expect((yield* admin("GET", `/runs/${json.runId}`)).result.kept.items).toMatchObject([{ kind: "address-taken" }])
})

siteTest("a publish whose address follows from its day is refused", function* () {
  yield* admin("PATCH", "/collections/posts", { urlPattern: "/{year}/{month}/{day}/{slug}" })
  const { id } = yield* createPost("Offer")
  yield* TestClock.adjust("1 day")
  expect((yield* overtakenAt("/2027/01/05/offer", send("POST", `/documents/${id}/publish`))).status).toBe(409)
})

siteTest("a schedule whose address follows from its day is held", function* () {
  yield* admin("PATCH", "/collections/posts", { urlPattern: "/{year}/{month}/{day}/{slug}" })
  const { id } = yield* createPost("Offer")
  yield* admin("POST", `/documents/${id}/schedule`, { at: "2027-01-05T12:00:00Z" })
  yield* settled
  yield* overtakenAt(
    "/2027/01/05/offer",
    Engine.use((engine) => engine.advance("2 days")),
  )
  expect((yield* admin("GET", "/schedules?held=true")).schedules).toMatchObject([{ id }])
})

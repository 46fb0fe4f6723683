import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { query } from "../support/backup.ts"
import { whileTimePasses } from "../support/publishing.ts"
import { admin, createPost, send, siteTest, startOfTests } from "../support/site.ts"

siteTest("sixty saves without a version, all at once, all win in turn", function* () {
  const { id } = yield* createPost("Busy")
  const saves = Array.from({ length: 60 }, (_, n) => send("PATCH", `/documents/${id}`, { fields: { body: `${n}` } }))
  const replies = yield* whileTimePasses(Effect.all(saves, { concurrency: "unbounded" }))
  expect(replies.map(({ status }) => status)).toEqual(Array(60).fill(200))
  expect((yield* admin("GET", `/documents/${id}/versions?limit=100`)).versions).toHaveLength(61)
})

const saveWhileBlockedFor = Effect.fnUntraced(function* (millis) {
  const { id } = yield* createPost("Busy")
  yield* query("INSERT INTO locks VALUES ('site', 'bulk')")
  yield* query(`INSERT INTO commit_turns VALUES ('bulk', ${startOfTests + millis})`)
  return yield* whileTimePasses(send("PATCH", `/documents/${id}`, { fields: { body: "Mine" } }))
})

siteTest("a save waits for the last commit of a migration", function* () {
  expect(yield* saveWhileBlockedFor(3_000)).toMatchObject({ status: 200, json: { fields: { body: "Mine" } } })
})

siteTest("a save that never gets through is told to try again, not that it conflicts", function* () {
  expect((yield* saveWhileBlockedFor(3_600_000)).status).toBe(503)
})

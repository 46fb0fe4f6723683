import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { edit, publish } from "../../support/backup.ts"
import { join } from "../../support/people.ts"
import { admin, createPost, send, siteTest, visit } from "../../support/site.ts"
import { agentWith } from "./support.ts"

const hire = Effect.gen(function* () {
  const { token } = yield* admin("POST", "/tokens", { name: "Quill", permissions: ["read", "write", "others"] })
  return (yield* agentWith(token)).call
})

const read = ({ id }) => admin("GET", `/documents/${id}`)

siteTest("discarding takes back what the agent wrote, and nothing that a person did", function* () {
  const call = yield* hire
  const [live, draft, editedSince] = [yield* createPost("Live"), yield* createPost("Draft"), yield* createPost("Busy")]
  yield* publish(live.id)
  yield* edit(draft.id, { title: "Better draft" })
  for (const { id } of [live, draft, editedSince]) {
    for (const title of ["Wrecked", "Wrecked again"])
      yield* call("patch_document", { id, fields: { title }, tags: ["Junk"] })
  }
  const made = yield* call("create_document", { collection: "posts", fields: { title: "Junk" } })
  yield* call("submit_document", { id: made.id })
  yield* edit(editedSince.id, { body: "Mine." })

  const path = `/api/admin/releases/${made.release}/discard`
  expect((yield* (yield* join("Ada", "author")).ask("POST", path)).status).toBe(403)
  const { json } = yield* (yield* join("Bea", "editor")).ask("POST", path)
  expect(json).toMatchObject({ kept: [{ id: editedSince.id }], remaining: 0 })
  expect(yield* Effect.forEach([live, draft, editedSince, made], read)).toMatchObject([
    { title: "Live", tags: [], status: "published", changed: false },
    { title: "Better draft", tags: [] },
    { fields: { body: "Mine." } },
    { status: "trashed" },
  ])
  expect((yield* visit(live.url)).status).toBe(200)
  expect((yield* send("GET", `/releases/${made.release}`)).status).toBe(404)
})

siteTest("what the agent wrote for an earlier release, live or planned, stays", function* () {
  const call = yield* hire
  const create = (title) => call("create_document", { collection: "posts", fields: { title } })
  const first = yield* create("Live")
  yield* admin("POST", `/releases/${first.release}/publish`)
  const second = yield* create("Planned")
  yield* admin("POST", `/releases/${second.release}/schedule`, { at: "2030-01-01" })
  const [{ release }] = yield* Effect.forEach([first, second], ({ id }) =>
    call("patch_document", { id, fields: { title: "Junk" } }),
  )
  yield* admin("POST", `/releases/${release}/discard`)
  expect(yield* Effect.forEach([first, second], read)).toMatchObject([
    { title: "Live", status: "published" },
    { title: "Planned", status: "draft" },
  ])
  expect((yield* admin("GET", `/releases/${second.release}`)).documents).toMatchObject([{ newerDraft: false }])
})

siteTest("a large release is discarded in parts, each within D1's limit on queries", function* () {
  const call = yield* hire
  const posts = yield* Effect.forEach(Array.from({ length: 41 }), (_, n) => createPost(`Post ${n}`))
  const [{ release }] = yield* Effect.forEach(posts, ({ id }) =>
    call("patch_document", { id, slug: `junk-${id}`, tags: ["Junk"] }),
  )
  const discard = admin("POST", `/releases/${release}/discard`)
  expect([yield* discard, yield* discard]).toEqual([1, 0].map((remaining) => ({ kept: [], remaining })))
  expect((yield* read(posts[40])).url).toBe("/posts/post-40")
})

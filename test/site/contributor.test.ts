import { expect } from "@effect/vitest"
import { join } from "../support/people.ts"
import { act, page } from "../support/publishing.ts"
import { siteTest, visit } from "../support/site.ts"

siteTest("a contributor writes, and changes nothing that visitors see", function* () {
  const { ask } = yield* join("Cy", "contributor")
  const statusOf = function* (method, path, body) {
    return (yield* ask(method, `/api/admin${path}`, body)).status
  }
  const { json: post } = yield* ask("POST", "/api/admin/documents", { collection: "posts", fields: { title: "First" } })
  const own = `/documents/${post.id}`
  expect(yield* statusOf("POST", `${own}/publish`)).toBe(403)
  expect(yield* statusOf("POST", `${own}/schedule`, { at: "2030-01-01" })).toBe(403)

  yield* act(post.id, "publish")
  expect(yield* statusOf("PATCH", own, { fields: { title: "Second" } })).toBe(200)
  expect(yield* statusOf("POST", `${own}/unpublish`)).toBe(403)
  expect(yield* statusOf("DELETE", own)).toBe(403)
  expect(yield* page(post.url)).toContain("First")

  yield* act(post.id, "schedule", { at: "2030-01-01" })
  expect(yield* statusOf("PATCH", own, { fields: { title: "Third" } })).toBe(403)

  const { json: file } = yield* ask("POST", "/api/admin/media?name=a.txt", "a")
  expect((yield* visit(file.url)).status).toBe(404)
  expect(yield* statusOf("PATCH", `/media/${file.id}`, { shared: true })).toBe(403)
})

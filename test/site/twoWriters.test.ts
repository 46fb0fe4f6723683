import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { join } from "../support/people.ts"
import { admin, createPost, finish, send, siteTest } from "../support/site.ts"

const body = "First paragraph.\n\nSecond paragraph.\n\nThird paragraph.\n"
const shared = createPost("Shared", { fields: { body }, tags: ["Old", "Kept"] })
const merge = ({ id, version }, edits) => send("PATCH", `/documents/${id}`, { version, merge: true, ...edits })
const replacing = (words, next) => ({ fields: { body: body.replace(words, next) } })

describe("a save with merge", () => {
  siteTest("keeps the changes of both, and says whose it met", function* () {
    const post = yield* shared
    const ada = yield* join("Ada", "editor")
    const hers = { slug: "hers", tags: ["Kept", "Hers"], fields: { title: "Ours", body: body.replace("First", "Her") } }
    yield* ada.ask("PATCH", `/api/admin/documents/${post.id}`, hers)
    // A whole form, as a script would send it: what it did not change undoes nothing.
    const fields = { ...post.fields, body: body.replace("Third", "My"), summary: "Mine" }
    const { json } = yield* merge(post, { slug: post.slug, path: post.url, tags: [...post.tags, "Mine"], fields })
    expect(json).toMatchObject({ mergedWith: ada.id, url: "/posts/hers", tags: ["Kept", "Hers", "Mine"] })
    expect(json.fields).toEqual({
      title: "Ours",
      body: "Her paragraph.\n\nSecond paragraph.\n\nMy paragraph.\n",
      summary: "Mine",
    })
    expect((yield* merge(json, { fields: { summary: "Alone" } })).json).not.toHaveProperty("mergedWith")
  })

  siteTest("is refused whole where the two overlap, and names the place", function* () {
    const post = yield* shared
    const theirs = (yield* merge(post, { ...replacing("Second", "Their"), date: "2027-01-01T00:00:00Z" })).json
    const fields = { ...replacing("Second", "My").fields, summary: "Mine" }
    expect(yield* merge(post, { fields })).toMatchObject({ status: 409, json: { path: ["fields", "body"] } })
    expect(yield* merge(post, { date: "2026-01-01T00:00:00Z" })).toMatchObject({
      status: 409,
      json: { path: ["date"] },
    })
    expect(yield* admin("GET", `/documents/${post.id}`)).toEqual(theirs)
  })

  siteTest("from each of twenty writers at once leaves the words of all", function* () {
    const lines = Array.from({ length: 20 }, (_, n) => `Line ${n}.`)
    const post = yield* createPost("Busy", { fields: { body: lines.join("\n") } })
    const saves = lines.map((line, n) => merge(post, { fields: { body: lines.with(n, `${line} Done.`).join("\n") } }))
    yield* Effect.all(saves, { concurrency: "unbounded" })
    const { fields } = yield* admin("GET", `/documents/${post.id}`)
    expect(fields.body).toBe(lines.map((line) => `${line} Done.`).join("\n"))
  })

  siteTest("changes nothing when it is repeated after a lost reply", function* () {
    const post = yield* shared
    yield* merge(post, replacing("First", "Their"))
    const first = (yield* merge(post, { fields: { body: `${body}\nFourth.\n` } })).json
    expect((yield* merge(post, { fields: { body: `${body}\nFourth.\n` } })).json.version).toBe(first.version)
  })

  siteTest("needs its base once an autosave has replaced the version", function* () {
    const { id } = yield* shared
    const type = (more) => admin("PATCH", `/documents/${id}`, { autosave: true, fields: { body: body + more } })
    const seen = yield* type("Typing")
    yield* type("Typing on")
    const fields = { body: seen.fields.body.replace("First", "My") }
    expect((yield* merge(seen, { fields })).json.message).toMatch(/is not kept. Send .* "base"/)
    const { json } = yield* merge(seen, { fields, base: { fields: seen.fields } })
    expect(json.fields.body).toBe(`${body.replace("First", "My")}Typing on`)
  })

  siteTest("never joins Markdown with what has become HTML", function* () {
    const post = yield* shared
    yield* merge(post, { fields: { summary: "Theirs" } })
    yield* finish(yield* admin("POST", "/collections/posts/fields/body/migrate", { to: "html" }))
    expect((yield* merge(post, replacing("First", "*My*"))).json.message).toMatch(/was markdown .* is html now/)
    expect((yield* merge(post, { fields: { title: "Mine" } })).json.fields).toMatchObject({ summary: "Theirs" })
  })

  siteTest("refuses values that are nested too deep to compare", function* () {
    const post = yield* shared
    yield* merge(post, replacing("First", "Their"))
    const deep = JSON.parse("[".repeat(500) + "]".repeat(500))
    expect((yield* merge(post, { ...replacing("Third", "My"), base: { fields: { body: deep } } })).status).toBe(400)
  })
})

siteTest("an open editor hears who else is there until they leave or lapse, and of their changes", function* () {
  const [{ id, version }, other] = [yield* shared, yield* createPost("Another")]
  const [ada, bea, cy] = [yield* join("Ada", "editor"), yield* join("Bea", "editor"), yield* join("Cy", "author")]
  const checkIn = ({ ask }, document = id) =>
    Effect.map(ask("PUT", `/api/admin/documents/${document}/presence`, { version }), ({ json }) => json)
  yield* checkIn(cy, other.id)
  expect(yield* checkIn(ada)).toEqual({ others: [], collectionVersion: 1 })
  expect((yield* checkIn(bea)).others).toEqual([ada.id])
  yield* checkIn(cy)
  yield* cy.ask("DELETE", `/api/admin/documents/${id}/presence`)
  yield* TestClock.adjust("61 seconds")
  expect((yield* checkIn(ada)).others).toEqual([bea.id])
  yield* TestClock.adjust("61 seconds")
  const document = yield* admin("PATCH", `/documents/${id}`, { fields: { summary: "New" } })
  expect(yield* checkIn(cy)).toEqual({ others: [ada.id], collectionVersion: 1, document })
  expect((yield* send("PUT", "/documents/nothing/presence", { version })).status).toBe(404)
})

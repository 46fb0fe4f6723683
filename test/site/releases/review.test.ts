import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Engine } from "../../../src/layers/memory/Engine.ts"
import { exported, importSource } from "../../sources/importSource.ts"
import { wxr, wxrItem } from "../../sources/read.ts"
import { edit, onNewSite, query } from "../../support/backup.ts"
import { join } from "../../support/people.ts"
import { act, page, publishPost, subscribe } from "../../support/publishing.ts"
import { actOn, add, problemsOf, releaseOf } from "../../support/releases.ts"
import { admin, createPost, finish, send, siteTest, visit } from "../../support/site.ts"

const person = Effect.fnUntraced(function* (name, role) {
  const { id, ask } = yield* join(name, role)
  return Object.assign((method, path, body) => ask(method, `/api/admin${path}`, body), { id })
})

const newsroom = Effect.gen(function* () {
  yield* admin("PATCH", "/collections/posts", { requiresApproval: true })
  const [cy, bea] = [yield* person("Cy", "contributor"), yield* person("Bea", "editor")]
  const { json: post } = yield* cy("POST", "/documents", {
    collection: "posts",
    fields: { title: "Scoop", body: "First" },
  })
  return { cy, bea, post, at: `/documents/${post.id}` }
})

const listed = (filter) =>
  Effect.map(admin("GET", `/documents?${filter}`), ({ documents }) => documents.map(({ title }) => title))

describe("a review", () => {
  siteTest("goes from the queue through changes to approval, with a note and an event for each step", function* () {
    const { cy, bea, post, at } = yield* newsroom
    const kinds = ["submitted", "changes-requested", "commented", "submitted", "approved"]
    yield* subscribe("listener", ...new Set(kinds))
    for (const _ of [1, 2]) expect((yield* cy("POST", `${at}/submit`, { note: "Ready" })).json.review).toBe("submitted")
    expect(yield* listed("review=submitted")).toEqual(["Scoop"])
    expect((yield* cy("POST", `${at}/approve`)).status).toBe(403)
    yield* bea("POST", `${at}/request-changes`, { note: "Name the source" })
    expect([yield* listed("review=submitted"), yield* listed("review=changes-requested")]).toEqual([[], ["Scoop"]])
    yield* cy("PATCH", at, { fields: { body: "Second" } })
    yield* cy("POST", `${at}/notes`, { note: "Done" })
    yield* cy("POST", `${at}/submit`)
    expect((yield* bea("POST", `${at}/approve`)).json.review).toBe("approved")
    yield* act(post.id, "publish")
    expect(yield* page(post.url)).toContain("Second")
    expect((yield* admin("GET", at)).review).toBe(null)

    const { notes } = yield* admin("GET", `${at}/notes`)
    expect(notes.map(({ kind }) => kind)).toEqual(kinds)
    expect(notes[1]).toMatchObject({ by: bea.id, text: "Name the source" })
    expect((yield* query("SELECT event FROM notifications ORDER BY event_id")).map(({ event }) => event)).toEqual(kinds)
  })

  siteTest("approves one version: any later edit voids it, and so does asking for changes", function* () {
    const { cy, bea, at } = yield* newsroom
    yield* subscribe("listener", "approval-voided")
    const edits = [
      { fields: { body: "Other" }, autosave: true },
      { slug: "other" },
      { tags: ["New"] },
      { date: "2020-01-01" },
    ]
    for (const change of edits) {
      const { version } = (yield* bea("POST", `${at}/approve`)).json
      expect((yield* cy("PATCH", at, change)).json.review).toBe("submitted")
      expect((yield* bea("POST", `${at}/approve`, { version })).status).toBe(409)
      expect((yield* bea("POST", `${at}/publish`)).status).toBe(409)
    }
    expect(yield* query("SELECT event FROM notifications")).toHaveLength(edits.length)
    yield* bea("POST", `${at}/approve`)
    yield* bea("POST", `${at}/request-changes`)
    expect((yield* bea("POST", `${at}/publish`)).status).toBe(409)
  })

  siteTest("needs a second person, whatever token the first one uses", function* () {
    const { bea, at } = yield* newsroom
    const { token } = (yield* bea("POST", "/tokens", {
      name: "Robot",
      permissions: ["read", "write", "others", "review"],
    })).json
    yield* admin("PATCH", at, { fields: { body: "By her token" }, autosave: true }, token)
    // Saving what is there does not make the admin its writer.
    yield* admin("PATCH", at, {})
    expect([
      (yield* bea("POST", `${at}/approve`)).status,
      (yield* send("POST", `${at}/approve`, {}, token)).status,
    ]).toEqual([403, 403])
    expect((yield* admin("POST", `${at}/approve`)).review).toBe("approved")
  })

  siteTest("of one's own work does not count once a second person is required", function* () {
    const { id } = yield* createPost("Mine")
    expect((yield* admin("POST", `/documents/${id}/approve`)).review).toBe("approved")
    yield* admin("PATCH", "/collections/posts", { requiresApproval: true })
    expect((yield* send("POST", `/documents/${id}/publish`)).status).toBe(409)
  })

  siteTest("outlasts a migration, and is erased with its document", function* () {
    const { bea, post, at } = yield* newsroom
    yield* bea("POST", `${at}/approve`, { note: "Secret" })
    expect((yield* finish(yield* admin("POST", "/collections/posts/fields/body/migrate", { to: "html" }))).status).toBe(
      "complete",
    )
    expect((yield* act(post.id, "publish")).status).toBe("complete")
    for (const rest of ["", "/versions"]) yield* admin("DELETE", at + rest)
    expect(yield* query("SELECT id FROM entity_versions WHERE instr(state, 'Secret')")).toEqual([])
  })
})

describe("where approval is required", () => {
  siteTest("a schedule is refused without it, and held if an edit voids it", function* () {
    const { bea, post, at } = yield* newsroom
    const body = { at: "2027-01-05" }
    expect((yield* bea("POST", `${at}/schedule`, body)).status).toBe(409)
    yield* bea("POST", `${at}/approve`)
    yield* act(post.id, "schedule", body)
    yield* edit(post.id, { body: "Slipped in" })
    yield* (yield* Engine).advance("2 days")
    expect((yield* visit(post.url)).status).toBe(404)
    expect(yield* admin("GET", at)).toMatchObject({ held: true, holdReason: expect.stringContaining("approval") })
  })

  siteTest("a release needs it for the version that it holds", function* () {
    const { cy, bea, post, at } = yield* newsroom
    const id = yield* releaseOf([post])
    yield* cy("PATCH", at, { fields: { body: "Second" } })
    yield* bea("POST", `${at}/approve`)
    expect(yield* problemsOf(id)).toEqual(["Scoop: not-approved"])
    expect((yield* send("POST", `/releases/${id}/publish`)).status).toBe(409)
    yield* add(id, post.id)
    yield* cy("PATCH", at, { fields: { body: "Third" } })
    yield* actOn(id, "publish")
    expect(yield* page(post.url)).toContain("Second")
    expect(yield* listed("review=submitted")).toEqual(["Scoop"])
  })

  siteTest("an editor approves a whole release, but for what they wrote", function* () {
    const { bea, post } = yield* newsroom
    const { json: hers } = yield* bea("POST", "/documents", { collection: "posts", fields: { title: "Hers" } })
    const id = yield* releaseOf([post, hers])
    yield* edit(hers.id, { body: "Someone else has edited the draft since" })
    expect((yield* bea("POST", `/releases/${id}/approve`)).json).toEqual({ approved: 1, own: 1 })
    expect(yield* problemsOf(id)).toEqual(["Hers: not-approved"])
    expect(yield* admin("POST", `/releases/${id}/approve`)).toEqual({ approved: 1, own: 0 })
    expect((yield* actOn(id, "publish")).status).toBe("complete")
  })

  siteTest("an import changes nothing that is live, and puts the rest in the queue", function* () {
    yield* importSource(wxr(wxrItem(1)))
    yield* admin("PATCH", "/collections/posts", { requiresApproval: true })
    const source = wxr(wxrItem(1).replace("Post 1", "Rewritten"), wxrItem(2))
    yield* importSource(source)
    expect([yield* page("/post-1"), (yield* visit("/post-2")).status]).toEqual([expect.stringContaining("Post 1"), 404])
    expect((yield* listed("review=submitted")).toSorted()).toEqual(["Post 2", "Rewritten"])
    expect((yield* importSource(source)).skipped).toEqual([])
  })

  siteTest("an export that brings the collection with it keeps its documents live", function* () {
    const { url } = yield* publishPost("Approved elsewhere")
    yield* admin("PATCH", "/collections/posts", { requiresApproval: true })
    const files = yield* exported
    yield* onNewSite(function* () {
      yield* importSource(files)
      expect([(yield* admin("GET", "/collections/posts")).requiresApproval, (yield* visit(url)).status]).toEqual([
        true,
        200,
      ])
    })
  })

  siteTest("the example site's posts come as drafts", function* () {
    yield* admin("PATCH", "/collections/posts", { requiresApproval: true })
    yield* finish(yield* admin("POST", "/example-site/seed"))
    expect(yield* query("SELECT DISTINCT status FROM documents WHERE collection = 'posts'")).toEqual([
      { status: "draft" },
    ])
  })
})

siteTest("a contributor cannot stop a scheduled release by taking an address in it", function* () {
  const { cy, bea, post, at } = yield* newsroom
  yield* bea("POST", `${at}/approve`)
  const id = yield* releaseOf([post])
  yield* actOn(id, "schedule", { at: "2027-01-05" })
  yield* cy("PATCH", at, { slug: "moved" })
  const namesake = { collection: "posts", fields: { title: "Scoop" } }
  expect((yield* cy("POST", "/documents", { ...namesake, slug: "scoop" })).status).toBe(403)
  expect((yield* cy("POST", "/documents", namesake)).json.url).toBe("/posts/scoop-2")
  yield* (yield* Engine).advance("2 days")
  expect(yield* page(post.url)).toContain("First")
})

siteTest("lists show what has unpublished changes", function* () {
  const [edited] = [yield* publishPost("Edited"), yield* publishPost("Untouched"), yield* createPost("Draft")]
  yield* edit(edited.id, {}, { tags: ["New"] })
  expect([yield* listed("changed=true"), yield* listed("changed=false")]).toEqual([["Edited"], ["Draft", "Untouched"]])
  yield* act(edited.id, "publish")
  expect(yield* listed("changed=true")).toEqual([])
})

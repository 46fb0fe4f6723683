import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { admin, adminToken, createPost, send, siteTest, visit } from "../support/site.ts"

const type = (id, fields, more) => admin("PATCH", `/documents/${id}`, { autosave: true, fields, ...more })
const actions = (id) =>
  Effect.map(admin("GET", `/documents/${id}/versions`), ({ versions }) => versions.map(({ action }) => action))
const revert = (id, to, more) => send("POST", `/documents/${id}/revert`, { to, ...more })

const sentence = "Rub the cold butter into the flour until it looks like coarse sand, then chill it."
const long = Array.from({ length: 30 }, (_, n) => `Step ${n}. ${sentence}`).join("\n\n")

describe("history keeps", () => {
  siteTest("an autosave that is then saved, once", function* () {
    const { id } = yield* createPost("Pastry")
    yield* type(id, { body: long })
    const saved = yield* admin("PATCH", `/documents/${id}`, {})
    expect(yield* admin("PATCH", `/documents/${id}`, {})).toEqual(saved)
    yield* type(id, { body: `${long}!` })
    expect(yield* actions(id)).toEqual(["autosave", "save", "autosave", "create"])
    expect((yield* revert(id, saved.version)).json.fields.body).toBe(long)
  })

  for (const [what, before, after] of [
    ["a whole text", long, "x"],
    ["one sentence of many", long, long.replace(sentence, "")],
    ["a text, by pasting a longer one over it", sentence, "Something else altogether. ".repeat(20)],
    ["a short text", "Two words", null],
  ]) {
    siteTest(`an autosave from which the next removes ${what}`, function* () {
      const { id } = yield* createPost("Pastry")
      const { version } = yield* type(id, { body: before })
      yield* type(id, { body: after })
      yield* type(id, { summary: "Typing on" })
      expect(yield* actions(id)).toEqual(["autosave", "autosave", "create"])
      expect((yield* revert(id, version)).json.fields.body).toBe(before)
    })
  }

  siteTest("no version for a correction, or for a paragraph that is moved", function* () {
    const { id } = yield* createPost("Pastry")
    yield* type(id, { body: `${sentence}\n\n${long}` })
    yield* type(id, { body: `${long}\n\n${sentence}` })
    yield* type(id, { body: `${long.replace("cold butter", "lard")}\n\n${sentence}` })
    expect(yield* actions(id)).toEqual(["autosave", "create"])
  })
})

describe("a slug that follows the title", () => {
  const retitle = (id, title, more) =>
    Effect.map(type(id, { title }, { slugFollowsTitle: true, ...more }), ({ slug }) => slug)

  siteTest("goes with a title that is deleted, and is not stopped by a date", function* () {
    const { id } = yield* createPost("Secret working title")
    expect([yield* retitle(id, null), yield* retitle(id, "Second")]).toEqual(["", "second"])
    expect([yield* retitle(id, "?!"), yield* retitle(id, "Third", { date: "2026-05-01T00:00:00Z" })]).toEqual([
      "",
      "third",
    ])
    expect(yield* retitle(id, "Fourth")).toBe("fourth")
  })

  siteTest("stays once it was chosen, scheduled or published", function* () {
    const [chosen, scheduled, withdrawn] = yield* Effect.forEach(["A", "B", "C"], (title) => createPost(title))
    yield* type(chosen.id, {}, { slug: "chosen" })
    yield* admin("POST", `/documents/${scheduled.id}/schedule`, { at: "2030-01-01T00:00:00Z" })
    for (const action of ["publish", "unpublish"]) yield* admin("POST", `/documents/${withdrawn.id}/${action}`)
    expect(yield* Effect.forEach([chosen, scheduled, withdrawn], ({ id }) => retitle(id, "New"))).toEqual([
      "chosen",
      "b",
      "c",
    ])
  })
})

describe("a revert", () => {
  siteTest("keeps the address, and a date that is part of it, unless it is asked", function* () {
    yield* admin("POST", "/collections", { id: "news", urlPattern: "/{year}/{slug}" })
    const first = yield* createPost("Old", { collection: "news", date: "2020-01-01T00:00:00Z" })
    yield* admin("PATCH", `/documents/${first.id}`, {
      slug: "new",
      date: "2021-01-01T00:00:00Z",
      fields: { title: "Later" },
    })
    expect((yield* revert(first.id, first.version)).json).toMatchObject({ title: "Old", url: "/2021/new" })
    expect((yield* revert(first.id, first.version, { address: true })).json.url).toBe("/2020/old")
  })

  siteTest("brings back no deleted file unasked, and no broken one unawares", function* () {
    const upload = { method: "POST", headers: { authorization: `Bearer ${adminToken}` }, body: "Rest the dough." }
    const { json: file } = yield* visit("/api/admin/media?name=notes.txt", upload)
    const body = `[Notes](${file.url}) ![](/media/media_${"0".repeat(26)}/swept.png)`
    const first = yield* createPost("Files", { fields: { body } })
    const isTrashed = Effect.map(admin("GET", "/media?trashed=true"), ({ media }) => media.length === 1)
    yield* type(first.id, { body: "None" })
    yield* admin("DELETE", `/media/${file.id}`)

    expect(yield* revert(first.id, first.version)).toMatchObject({
      status: 409,
      json: { trashed: ["notes.txt"], gone: 1 },
    })
    expect((yield* revert(first.id, first.version, { deletedFiles: "leave" })).json.fields.body).toBe(body)
    expect(yield* isTrashed).toBe(true)
    yield* type(first.id, { body: "None" })
    expect((yield* revert(first.id, first.version, { deletedFiles: "recover" })).json.fields.body).toBe(body)
    expect(yield* isTrashed).toBe(false)
  })
})

import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { join } from "../support/people.ts"
import { act, manyPosts, page, publishPost, settled, uploadPhoto, storedPages } from "../support/publishing.ts"
import { admin, createPost, origin, send, siteTest, visit } from "../support/site.ts"

const json = (path) => Effect.map(visit(path), (reply) => reply.json)

describe("the public API", () => {
  siteTest("pages by a cursor that documents coming and going do not shift", function* () {
    const ids = yield* manyPosts(5)
    const first = yield* json("/api/documents?limit=2")
    yield* publishPost("Newest")
    yield* act(ids[3], "unpublish")
    const second = yield* json(`/api/documents?limit=3&after=${first.next}`)
    expect([...first.documents, ...second.documents].map(({ title }) => title)).toEqual(
      [5, 4, 3, 2, 1].map((n) => `Post ${n}`),
    )
    expect(second.next).toBeNull()
  })

  siteTest("lists a collection or a term, and says what is wrong with a request", function* () {
    yield* publishPost("About", { collection: "pages" })
    yield* publishPost("Tart", { tags: ["Sweet"] })
    expect((yield* json("/api/documents?collection=pages")).documents).toMatchObject([{ url: "/about" }])
    expect((yield* json("/api/documents?term=tags/sweet")).documents).toMatchObject([
      { tags: [{ name: "Sweet", url: "/tags/sweet" }] },
    ])
    expect(yield* visit("/api/documents?collection=none")).toMatchObject({ status: 404 })
    expect(yield* visit("/api/documents?after=x")).toMatchObject({ status: 400, json: { field: "after" } })
  })

  siteTest("gives a live document's fields and safe HTML, and nothing of a draft", function* () {
    const types = { title: "text", body: "markdown", raw: "html", see: "reference", photo: "media" }
    yield* admin("POST", "/collections", {
      id: "notes",
      fields: Object.entries(types).map(([name, type]) => ({ name, type })),
    })
    const [draft, photo] = [yield* createPost("Secret"), yield* uploadPhoto()]
    const fields = { body: "*Hi*", raw: "<p onclick=x>Ho</p>", see: draft.id, photo: photo.id }
    const { id } = yield* publishPost("Note", { collection: "notes", fields })
    const reply = yield* visit(`/api/documents/${id}`)
    expect(reply.json).toMatchObject({
      fields: { body: "*Hi*", raw: "<p>Ho</p>", photo: { url: origin + photo.url, alt: "A tart", width: 1200 } },
      html: { body: "<p><em>Hi</em></p>\n", raw: "<p>Ho</p>" },
    })
    expect(reply.text).not.toMatch(new RegExp(`secret|${draft.id}`, "i"))
    expect(reply.headers.get("access-control-allow-origin")).toBe("*")
    expect(
      (yield* visit(`/api/documents/${id}`, { headers: { "if-none-match": reply.headers.get("etag") } })).status,
    ).toBe(304)
    expect((yield* visit(`/api/documents/${draft.id}`)).status).toBe(404)
    yield* act(draft.id, "publish")
    expect((yield* json(`/api/documents/${id}`)).fields.see).toMatchObject({ id: draft.id, url: "/posts/secret" })
  })
})

describe("previews", () => {
  const link = (id, query = "") => admin("POST", `/documents/${id}/preview-links${query}`)
  const status = ({ url }) => Effect.map(visit(url), (reply) => reply.status)

  siteTest("a link shows the draft to a stranger, uncached and unstored, until it expires", function* () {
    const { id } = yield* createPost("Tart", { tags: ["Sweet"] })
    yield* admin("PATCH", `/documents/${id}`, { fields: { body: "latest" } })
    const { url, expiresAt } = yield* link(id, "?hours=2")
    const { text, headers } = yield* visit(url)
    expect(text).toMatch(/noindex[^]*preview of a draft[^]*<p>latest<\/p>[^]*Sweet/)
    expect([expiresAt, headers.get("cache-control")]).toEqual(["2027-01-04T11:00:00.000Z", "private, no-store"])
    yield* settled
    expect(yield* storedPages).toEqual({})
    yield* TestClock.adjust("2 hours")
    expect(yield* status({ url })).toBe(404)
  })

  siteTest("a link ends when it is revoked or its document is trashed", function* () {
    const { id } = yield* createPost("Tart")
    const revoked = yield* link(id)
    yield* admin("DELETE", `/documents/${id}/preview-links`)
    const later = yield* link(id)
    expect([yield* status(revoked), yield* status(later)]).toEqual([404, 200])
    yield* admin("DELETE", `/documents/${id}`)
    expect(yield* status(later)).toBe(404)
  })

  siteTest("unsaved values are rendered as they would be published, and nothing is saved", function* () {
    const photo = yield* uploadPhoto()
    const edits = { date: "2026-05-01", tags: ["New"], fields: { body: `![](${photo.url})` } }
    const { id, url, version } = yield* createPost("Tart")
    const { html } = yield* admin("POST", "/preview", { id, ...edits })
    expect([(yield* admin("GET", `/documents/${id}`)).version, (yield* admin("GET", "/terms/tags")).terms]).toEqual([
      version,
      [],
    ])
    yield* admin("PATCH", `/documents/${id}`, edits)
    yield* act(id, "publish")
    expect(html).toBe(yield* page(url))
    expect((yield* admin("POST", "/preview", { collection: "pages", fields: { title: "Fresh" } })).html).toContain(
      "<h1>Fresh</h1>",
    )
    expect(yield* send("POST", "/preview", { id, fields: { title: 1 } })).toMatchObject({
      status: 400,
      json: { field: "title" },
    })
  })
})

siteTest("an author cannot publish, schedule, unpublish or share someone else's document", function* () {
  const { id } = yield* createPost("Theirs")
  const { ask } = yield* join("Ada", "author")
  for (const action of ["publish", "unpublish", "schedule", "preview-links"]) {
    const body = action === "schedule" ? { at: "2030-01-01" } : undefined
    expect((yield* ask("POST", `/api/admin/documents/${id}/${action}`, body)).status, action).toBe(403)
  }
})

import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { admin, createPost, send, siteTest } from "../support/site.ts"

describe("collections", () => {
  const samples = {
    text: ["Tart", 5],
    longText: ["a\nb", []],
    markdown: ["# a", {}],
    html: ["<p>a</p>", true],
    number: [1.5, "1.5"],
    boolean: [false, "no"],
    dateTime: ["2027-03-01T00:00:00.000Z", "03/04/2026"],
    select: ["red", "blue"],
    textList: [
      ["a", "b"],
      ["a", 1],
    ],
    url: ["https://example.org/a?b", "javascript:alert(1)"],
    json: [{ a: [1, null] }, JSON.parse(`${"[".repeat(40)}${"]".repeat(40)}`)],
    blocks: [[{ type: "anything", data: { a: 1 } }], [{ data: {} }]],
  }

  siteTest("each type of field keeps a right value and names itself for a wrong one", function* () {
    const fields = Object.keys(samples).map((type) => ({
      name: type,
      type,
      ...(type === "select" && { options: ["red"] }),
    }))
    yield* admin("POST", "/collections", { id: "all", urlPattern: "/{year}/{month}/{slug}", fields })
    const right = Object.fromEntries(Object.entries(samples).map(([name, [value]]) => [name, value]))
    const { id } = yield* admin("POST", "/documents", {
      collection: "all",
      date: "2020-05-06",
      fields: { ...right, dateTime: "2027-03-01T09:00+09:00" },
    })

    for (const [name, [, wrong]] of Object.entries(samples)) {
      expect(yield* send("PATCH", `/documents/${id}`, { fields: { [name]: wrong } })).toMatchObject({
        status: 400,
        json: { field: name },
      })
    }
    const saved = yield* admin("GET", `/documents/${id}`)
    expect([saved.url, saved.fields]).toEqual(["/2020/05/tart", right])
  })

  siteTest("a thousand blocks are saved in one piece", function* () {
    yield* admin("POST", "/collections", { id: "long", fields: [{ name: "blocks", type: "blocks" }] })
    const blocks = Array.from({ length: 1_000 }, (_, n) => ({ type: "markdown", data: { text: `Block ${n}` } }))
    const { id } = yield* admin("POST", "/documents", { collection: "long", fields: { blocks } })
    expect((yield* admin("GET", `/documents/${id}`)).fields.blocks).toEqual(blocks)
  })

  siteTest("a renamed field keeps its values, and a new field of the old name starts empty", function* () {
    const { id } = yield* createPost("T", { fields: { summary: "Kept" } })
    const { fields } = yield* admin("GET", "/collections/posts")
    const renamed = fields.map((field) => (field.name === "summary" ? { ...field, name: "teaser" } : field))
    yield* admin("PATCH", "/collections/posts", { fields: [...renamed, { name: "summary", type: "reference" }] })
    expect((yield* admin("GET", `/documents/${id}`)).fields).toEqual({ title: "T", teaser: "Kept" })
  })

  siteTest("a field is not dropped or retyped by accident", function* () {
    const { fields } = yield* admin("GET", "/collections/posts")
    const patch = (body) => Effect.map(send("PATCH", "/collections/posts", body), ({ json }) => json)
    expect((yield* patch({ fields: fields.slice(0, 3) })).message).toMatch(/"image": It is left out/)
    expect((yield* patch({ fields: fields.map((field) => ({ ...field, type: "text" })) })).message).toMatch(
      /"body".*migrate/,
    )
    expect((yield* patch({ urlPattern: "/api/{slug}" })).field).toBe("urlPattern")
    expect((yield* patch({ urlPattern: "/{name}/{slug}" })).field).toBe("urlPattern")
    expect((yield* patch({ remove: ["image"] })).fields).toHaveLength(3)
  })

  siteTest("only an empty one that nothing needs can be deleted", function* () {
    const { id } = yield* admin("POST", "/documents", { collection: "pages" })
    expect((yield* send("DELETE", "/collections/posts")).json.message).toMatch(/home page/)
    expect((yield* send("DELETE", "/collections/pages")).json.message).toMatch(/still has documents/)
    yield* admin("DELETE", `/documents/${id}`)
    yield* admin("POST", `/documents/${id}/erase`)
    yield* admin("DELETE", "/collections/pages")
    expect((yield* admin("GET", "/collections")).collections.map((collection) => collection.id)).toEqual(["posts"])
  })
})

describe("a refusal", () => {
  siteTest("names a setting that the field's type does not have, and saves nothing", function* () {
    for (const setting of [
      { type: "text", options: ["red"] },
      { type: "media", collection: "posts" },
      { type: "select", options: ["red"], collection: "posts" },
      { type: "reference", options: [] },
    ]) {
      const fields = [
        { name: "title", type: "text" },
        { name: "extra", ...setting },
      ]
      const message = `The field "extra": The type ${setting.type} takes no "${Object.keys(setting).at(-1)}"`
      expect(yield* send("POST", "/collections", { id: "pies", fields })).toMatchObject({
        status: 400,
        json: { _tag: "BadRequest", message, field: "extra", path: ["fields", 1] },
      })
    }
    expect((yield* send("GET", "/collections/pies")).status).toBe(404)
  })

  siteTest("carries the path of the bad input and its reason beside the sentence", function* () {
    const items = ["/", "www.example.com"].map((url) => ({ label: "Link", url }))
    const problem = "Expected an address that starts with /, https://, mailto: or tel:"
    expect((yield* send("PUT", "/menus/main", { items })).json).toEqual({
      _tag: "BadRequest",
      message: `"items.1.url" in the body: ${problem}`,
      field: "items.1.url",
      path: ["items", 1, "url"],
      reason: { _tag: "Invalid", problem },
    })
    const { version } = yield* admin("PUT", "/menus/main", { items: [] })
    expect(yield* send("PUT", "/menus/main", { items: [], version: 0 })).toMatchObject({
      status: 409,
      json: { _tag: "Conflict", reason: { _tag: "Changed", noun: "menu", seen: 0, version } },
    })
  })
})

describe("menus, terms and settings", () => {
  siteTest("each change is a version with who and when", function* () {
    const { version } = yield* admin("PUT", "/menus/main", { items: [{ label: "About", url: "/about" }] })
    yield* admin("PUT", "/menus/main", { items: [], version })
    expect((yield* send("PUT", "/menus/main", { items: [], version })).status).toBe(409)
    yield* admin("PATCH", "/settings", { title: "Gazette" })
    yield* admin("DELETE", "/menus/main")

    const { versions } = yield* admin("GET", "/history?type=menu&id=main")
    expect(versions.map(({ state }) => state?.items.length)).toEqual([undefined, 0, 1])
    expect((yield* admin("GET", "/history?type=setting&id=title")).versions).toMatchObject([
      { actor: expect.any(String), at: "2027-01-04T09:00:00.000Z", state: { value: "Gazette" } },
    ])
  })

  siteTest("a renamed tag stays on its documents", function* () {
    const { id } = yield* createPost("T", { tags: ["Pies"], authors: ["Ada"] })
    yield* admin("PATCH", "/terms/tags/pies", { name: "Raised pies" })
    yield* admin("PATCH", `/documents/${id}`, { tags: ["Raised pies", "🥧"] })
    expect((yield* admin("GET", "/terms/tags")).terms.map(({ url }) => url)).toEqual(["/tags/1f967", "/tags/pies"])
    expect(yield* admin("GET", `/documents/${id}`)).toMatchObject({ tags: ["Raised pies", "🥧"], authors: ["Ada"] })
  })

  siteTest("values that would harm a page are refused", function* () {
    for (const url of ["javascript:alert(1)", "//elsewhere.example", "/\\elsewhere.example"]) {
      expect((yield* send("PUT", "/menus/main", { items: [{ label: "x", url }] })).json.field).toBe("items.0.url")
    }
    for (const edit of [
      { origin: "https://example.org/blog" },
      { timeZone: "Mars/Olympus" },
      { homeCollection: "none" },
    ]) {
      expect((yield* send("PATCH", "/settings", edit)).json.field).toBe(Object.keys(edit)[0])
    }
  })
})

describe("redirects", () => {
  siteTest("cannot be made into a loop, even by two editors at once", function* () {
    yield* admin("PUT", "/redirects", { from: "/a/", to: "/b" })
    yield* admin("PUT", "/redirects", { from: "/b", to: "/c#part" })
    expect((yield* send("PUT", "/redirects", { from: "/c", to: "/a/" })).json.message).toMatch(/loop/)

    const pair = [
      { from: "/x", to: "/y" },
      { from: "/y", to: "/x" },
    ]
    const replies = yield* Effect.forEach(pair, (redirect) => send("PUT", "/redirects", redirect), { concurrency: 2 })
    expect(replies.filter(({ status }) => status === 409)).toHaveLength(1)
  })

  siteTest("follow the document whose address they name", function* () {
    const { id, url } = yield* createPost("Target")
    yield* admin("PUT", "/redirects", { from: "/?p=12", to: url })
    expect((yield* admin("GET", "/redirects")).redirects).toMatchObject([{ from: "/?p=12", document: id, to: null }])
    yield* admin("DELETE", `/redirects?from=${encodeURIComponent("/?p=12")}`)
    expect((yield* admin("GET", "/redirects")).redirects).toEqual([])
  })
})

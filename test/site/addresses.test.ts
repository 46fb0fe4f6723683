import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Commits } from "../../src/services/site/Commits.ts"
import { created } from "../../src/services/site/model/Entity.ts"
import { join } from "../support/people.ts"
import { act, publishPost } from "../support/publishing.ts"
import { admin, createPost, finish, origin, send, siteTest, visit } from "../support/site.ts"

const leadsTo = (path) =>
  Effect.map(visit(path, { redirect: "manual" }), ({ status, headers }) => headers.get("location") ?? status)
const redirect = (from, to) => send("PUT", "/redirects", { from, to })

const moveTo = Effect.fnUntraced(function* (id, path) {
  yield* admin("PATCH", `/documents/${id}`, { path })
  yield* act(id, "publish")
})

const anAuthor = Effect.gen(function* () {
  const { ask } = yield* join("Ada", "author")
  const create = (more) =>
    ask("POST", "/api/admin/documents", { collection: "pages", fields: { title: "Mine" }, ...more })
  return { create, ask: (method, id, rest, body) => ask(method, `/api/admin/documents/${id}${rest}`, body) }
})

/** One address of each kind that is not a live document's. */
const claimedAddresses = Effect.gen(function* () {
  yield* redirect("/offer", "https://shop.example/offer")
  yield* admin("POST", "/collections", { id: "recipes" })
  yield* moveTo((yield* publishPost("Moved", { path: "/was", tags: ["jam"] })).id, "/is")
  const { id } = yield* publishPost("Withdrawn", { path: "/once" })
  yield* act(id, "unpublish")
  yield* admin("PATCH", `/documents/${id}`, { path: "/later" })
  yield* admin("DELETE", `/documents/${(yield* publishPost("Trashed", { path: "/binned" })).id}`)
  return [
    "/offer",
    "/was",
    "/once",
    "/binned",
    "/authors/future",
    "/tags/jam",
    "/tags/jam/feed.xml",
    "/tags/jam/page/2",
    "/recipes/page/2",
  ]
})

describe("an author", () => {
  siteTest("cannot take the address of a redirect, a listing or another document's past", function* () {
    const { create, ask } = yield* anAuthor
    const paths = yield* claimedAddresses
    const { id } = (yield* create()).json
    for (const path of paths) {
      expect(yield* create({ path }), path).toMatchObject({
        status: 403,
        json: { message: expect.stringContaining(path) },
      })
      expect((yield* ask("PATCH", id, "", { path })).status, path).toBe(403)
    }
    expect((yield* ask("PATCH", id, "", { slug: "offer" })).status).toBe(403)
    expect((yield* send("POST", "/documents", { collection: "pages", path: "/offer" })).status).toBe(201)
  })

  siteTest("gets a numbered slug for a page of another's in the trash, and the plain one for their own", function* () {
    const { create, ask } = yield* anAuthor
    yield* claimedAddresses
    expect((yield* create({ fields: { title: "Binned" } })).json.url).toBe("/binned-2")
    yield* ask("DELETE", (yield* create()).json.id, "")
    expect((yield* create()).json.url).toBe("/mine")
  })

  siteTest("can move their own page back to its old address", function* () {
    const { create, ask } = yield* anAuthor
    const { id } = (yield* create()).json
    for (const path of ["/one", "/two", "/one"]) {
      expect((yield* ask("PATCH", id, "", { path })).status).toBe(200)
      expect((yield* ask("POST", id, "/publish")).status).toBe(202)
    }
    expect([yield* leadsTo("/one"), yield* leadsTo("/two")]).toEqual([200, "/one"])
  })

  siteTest("cannot publish or schedule a draft whose address has since become a redirect", function* () {
    const { create, ask } = yield* anAuthor
    const { id } = (yield* create({ path: "/offer" })).json
    yield* redirect("/offer", "https://shop.example/offer")
    expect((yield* ask("POST", id, "/publish")).status).toBe(403)
    expect((yield* ask("POST", id, "/schedule", { at: "2030-01-01T00:00Z" })).status).toBe(403)
    expect(yield* leadsTo("/offer")).toBe("https://shop.example/offer")
  })

  siteTest("cannot hide a redirect by a schedule that was set before it", function* () {
    const { create, ask } = yield* anAuthor
    const { id } = (yield* create({ path: "/offer" })).json
    const run = (yield* ask("POST", id, "/schedule", { at: "2027-01-05T00:00Z" })).json
    yield* redirect("/offer", "https://shop.example/offer")
    expect((yield* finish(run)).error).toMatch(/address of a redirect/)
    expect(yield* leadsTo("/offer")).toBe("https://shop.example/offer")
    expect((yield* admin("GET", `/documents/${id}`)).held).toBe(true)
  })

  siteTest("cannot hide a redirect behind a tag's listing", function* () {
    const { create, ask } = yield* anAuthor
    yield* createPost("Draft", { tags: ["unused"] })
    for (const from of ["/tags/merged", "/tags/unused"]) yield* redirect(from, "/")
    expect((yield* ask("POST", (yield* create({ tags: ["unused"] })).json.id, "/publish")).status).toBe(403)
    expect((yield* ask("POST", (yield* create({ tags: ["merged"] })).json.id, "/publish")).status).toBe(202)
    expect([yield* leadsTo("/tags/unused"), yield* leadsTo("/tags/merged"), yield* leadsTo("/tags/merged-2")]).toEqual([
      "/",
      "/",
      200,
    ])
  })
})

siteTest("a slug made from a title steers round them", function* () {
  yield* claimedAddresses
  for (const title of ["offer", "was", "once"]) {
    expect((yield* admin("POST", "/documents", { collection: "pages", fields: { title } })).url).toBe(`/${title}-2`)
  }
})

siteTest("a redirect that a page hid answers again once the page has moved", function* () {
  yield* redirect("/offer", "https://shop.example/offer")
  const { id } = yield* publishPost("For now", { path: "/offer" })
  expect(yield* leadsTo("/offer")).toBe(200)
  yield* moveTo(id, "/elsewhere")
  expect(yield* leadsTo("/offer")).toBe("https://shop.example/offer")
})

siteTest("a document's old address that a page hid leads to it again once the page has moved", function* () {
  const first = yield* publishPost("First", { path: "/offer" })
  yield* moveTo(first.id, "/first")
  const { id } = yield* publishPost("For now", { path: "/offer" })
  expect(yield* leadsTo("/offer")).toBe(200)
  yield* moveTo(id, "/elsewhere")
  expect(yield* leadsTo("/offer")).toBe("/first")
})

describe("a chain of redirects", () => {
  const links = Array.from({ length: 9 }, (_, n) => [
    `/ré${n}`,
    [`/ré${n + 1}`, `/r%C3%A9${n + 1}/#top`, `${origin}/ré${n + 1}?a=b`][n % 3],
  ])
  const orders = {
    forwards: [0, 1, 2, 3, 4, 5, 6, 7, 8],
    backwards: [8, 7, 6, 5, 4, 3, 2, 1, 0],
    "from both ends": [0, 1, 2, 3, 8, 7, 6, 5, 4],
  }
  for (const [name, order] of Object.entries(orders)) {
    siteTest(`has eight links at most, added ${name}`, function* () {
      const replies = yield* Effect.forEach(order, (n) => redirect(...links[n]))
      expect(replies.map(({ status }) => status)).toEqual([...Array(8).fill(200), 409])
      expect(replies[8].json.message).toMatch(/more than 8/)
    })
  }

  siteTest("that came past the limit in another way still leads to its end", function* () {
    const changes = Array.from({ length: 12 }, (_, n) => created("redirect", `/r${n}`, { url: `/r${n + 1}` }))
    yield* (yield* Commits).commit({ actor: "system", action: "import", changes })
    expect(yield* leadsTo("/r0")).toBe("/r12")
  })

  siteTest("cannot lead back to its start by a full URL, a query or a fragment", function* () {
    yield* admin("PATCH", "/settings", { origin: "https://www.example.org" })
    yield* redirect("/b", `${origin}/a`)
    for (const to of [
      `${origin}/a`,
      "http://WWW.example.org/a/",
      "/a?again",
      "/x/../a",
      "/x/%2E%2e/./a/",
      "#top",
      "https://www.example.org/b",
    ]) {
      expect((yield* redirect("/a", to)).json.message, to).toMatch(/loop/)
    }
    expect((yield* redirect("/a", "https://other.example/a")).status).toBe(200)
    expect((yield* redirect("/?p=12", "/")).status).toBe(200)
  })

  siteTest("that is stored with its own full URL sends nobody round", function* () {
    const changes = [created("redirect", "/a", { url: `${origin}/a` })]
    yield* (yield* Commits).commit({ actor: "system", action: "import", changes })
    expect(yield* leadsTo("/a")).toBe(404)
  })
})

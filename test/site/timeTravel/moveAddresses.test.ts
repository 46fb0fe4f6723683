import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { manyPosts } from "../../support/manyPosts.ts"
import { admin, createPost, finish, send, siteTest, visit } from "../../support/site.ts"
import { rewind } from "./support.ts"

const ended = Effect.fnUntraced(function* (accepted) {
  yield* finish(accepted)
  return yield* admin("GET", `/runs/${accepted.runId}`)
})
const move = (request) => Effect.flatMap(admin("POST", "/collections/posts/move", request), ended)
const publish = ({ id }) => Effect.flatMap(admin("POST", `/documents/${id}/publish`), finish)
const answer = (path) => Effect.map(visit(path), ({ status, headers }) => headers.get("location") ?? status)

siteTest("a move takes the listing and every page along, publishes no draft, and can be undone", function* () {
  yield* admin("PATCH", "/collections/posts", { listingPath: "/blog" })
  const [live, draft, own] = [
    yield* createPost("Plum"),
    yield* createPost("Sloe"),
    yield* createPost("Fig", { path: "/fig" }),
  ]
  yield* Effect.forEach([live, own], publish)
  yield* admin("PATCH", `/documents/${live.id}`, { slug: "damson", fields: { body: "Not yet public" } })
  const request = { urlPattern: "/news/{slug}", listingPath: "/news" }

  const totals = { moved: 2, live: 1, pinned: 1, blocked: 0, listing: { from: "/blog", to: "/news" } }
  expect((yield* move({ ...request, dryRun: true })).result).toMatchObject(totals)
  expect(yield* answer("/news")).toBe(404)

  const run = yield* move(request)
  expect(run.result).toMatchObject(totals)
  const paths = ["/blog", "/news", "/posts/plum", "/news/plum", "/news/damson", "/news/sloe", "/fig"]
  expect(yield* Effect.forEach(paths, answer)).toEqual(["/news", 200, "/news/plum", 200, 404, 404, 200])
  expect((yield* visit("/news/plum")).text).not.toContain("Not yet public")
  expect(yield* admin("GET", `/documents/${draft.id}`)).toMatchObject({ url: "/news/sloe", status: "draft" })

  yield* rewind({ run: run.id })
  expect(yield* Effect.forEach(paths, answer)).toEqual([200, 404, 200, 404, 404, 404, 200])
})

siteTest("nothing moves if two documents, however far apart, would share an address", function* () {
  yield* manyPosts(600)
  yield* ended(yield* admin("PATCH", "/collections/posts", { urlPattern: "/{year}/{slug}" }))
  expect(yield* Effect.forEach(["/posts/p600", "/1970/p600"], answer)).toEqual(["/1970/p600", 200])
  const twin = yield* createPost("Twin", { slug: "p1", date: "2020-05-01" })

  const obstacles = [{ document: twin.id, from: "/2020/p1", to: "/all/p1" }]
  expect((yield* move({ urlPattern: "/all/{slug}", dryRun: true })).result).toMatchObject({ blocked: 1, obstacles })
  expect((yield* move({ urlPattern: "/all/{slug}" })).error).toMatch(/^Nothing was moved.*\n.*\/2020\/p1/)
  expect((yield* admin("GET", "/collections/posts")).urlPattern).toBe("/{year}/{slug}")

  const patched = yield* ended(yield* admin("PATCH", "/collections/posts", { urlPattern: "/all/{slug}" }))
  expect(patched.error).toContain("Some documents have not moved")
  expect(yield* answer("/posts/p600")).toBe("/all/p600")
})

siteTest(
  "a listing that moves away and back leaves no chain and no loop, and a bad address is refused at once",
  function* () {
    for (const listingPath of ["/a", "/b", "/c", "/a"]) yield* admin("PATCH", "/collections/posts", { listingPath })
    expect(yield* Effect.forEach(["/a", "/b", "/c"], answer)).toEqual([200, "/a", "/a"])
    yield* admin("PATCH", "/collections/posts", { listingPath: null })
    expect(yield* answer("/a")).toBe(404)
    expect((yield* send("POST", "/collections/posts/move", { urlPattern: "/api/{slug}" })).json.field).toBe(
      "urlPattern",
    )
  },
)

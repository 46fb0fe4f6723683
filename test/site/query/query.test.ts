import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Sqlite } from "../../../src/layers/memory/Database.ts"
import { commitDocuments, productFields } from "../../support/catalogue.ts"
import { act, manyPosts, page, publishPost, uploadPhoto } from "../../support/publishing.ts"
import { admin, createPost, finish, origin, send, siteTest, visit } from "../../support/site.ts"

const ask = (query) => Effect.map(visit(`/api/documents?${query}`), ({ json }) => json)
const titles = (query) => Effect.map(ask(query), (reply) => reply.documents?.map(({ title }) => title) ?? reply)
const counts = (query) =>
  Effect.map(visit(`/api/counts?${query}`), ({ json }) => json.counts?.map(({ id, count }) => [id, count]) ?? json)

const withProducts = admin("POST", "/collections", { id: "products", fields: productFields })
const product = (title, fields = {}, more = {}) => publishPost(title, { collection: "products", fields, ...more })
const large = "word ".repeat(14_000)

describe("finding documents", () => {
  siteTest("by slug, path, parent or term, in any collection, and only what is live", function* () {
    const guide = yield* publishPost("Guide", { collection: "pages", tags: ["Help"] })
    yield* publishPost("Guide", { date: "2020-01-01", tags: ["Help"], parent: guide.id })
    yield* createPost("Draft", { tags: ["Help"], parent: guide.id })
    yield* admin("PATCH", `/documents/${guide.id}`, { slug: "moved", fields: { title: "Unfinished" } })
    const urls = (query) => Effect.map(ask(query), ({ documents }) => documents.map(({ url }) => url))
    expect(yield* urls("slug=guide")).toEqual(["/guide", "/posts/guide"])
    expect(yield* urls("slug=guide&collection=pages")).toEqual(["/guide"])
    expect(yield* urls("path=/posts/guide/")).toEqual(["/posts/guide"])
    expect(yield* urls(`where[parent]=${guide.id}`)).toEqual(["/posts/guide"])
    expect(yield* urls("term=tags/help&sort=title")).toEqual(["/posts/guide", "/guide"])
    expect(yield* urls("term=tags/help&collection=pages&locale=en")).toEqual(["/guide"])
    expect(yield* urls("collection=pages&where[parent][exists]=false&sort=-publishedAt")).toEqual(["/guide"])
    for (const query of ["slug=moved", "slug=draft", "collection=pages&where[title]=Unfinished", "locale=ja"]) {
      expect(yield* urls(query), query).toEqual([])
    }
  })

  siteTest("says what is wrong with a query", function* () {
    yield* withProducts
    const problems = {
      "colour=red": /"colour".*no such key/,
      "where[prize][lt]=1": /products has no field "prize"/,
      "where[price][under]=1": /where\[price\]\[under\].*one of eq, ne/,
      "where[price][lt]=cheap": /"cheap" is not a number/,
      "where[price][lt]=1&where[price][lt]=2": /Expected one value/,
      "where[body][eq]=x": /Markdown cannot be compared/,
      "where[a][b][c]=x": /where\[a\]/,
      "sort=sizes": /list cannot be sorted/,
      "sort=price&after=5.doc_a": /same query/,
      "fields=title,nope": /no field "nope"/,
      "expand=price": /holds no references/,
      "expand=posts.maker": /posts has no field "maker"/,
      "month=2027-13": /month such as/,
      "offset=4001": /offset/,
    }
    for (const [query, problem] of Object.entries(problems)) {
      const { status, json } = yield* visit(`/api/documents?collection=products&${query}`)
      expect([status, json.message], query).toEqual([400, expect.stringMatching(problem)])
    }
  })

  siteTest("follows a field that is added, renamed, migrated or removed", function* () {
    const fields = [
      { name: "title", type: "text" },
      { name: "rank", type: "text" },
    ]
    yield* admin("POST", "/collections", { id: "notes", fields })
    for (const rank of ["10", "9"]) yield* publishPost(rank, { collection: "notes", fields: { rank } })
    expect(yield* titles("collection=notes&sort=rank")).toEqual(["10", "9"])
    yield* finish(yield* admin("POST", "/collections/notes/fields/rank/migrate", { to: "number" }))
    expect(yield* titles("collection=notes&sort=rank")).toEqual(["9", "10"])
    const [title, rank] = (yield* admin("GET", "/collections/notes")).fields
    const renamed = [
      { name: title.name, type: "text" },
      { id: rank.id, name: "order", type: "number" },
      { name: "fresh", type: "text" },
    ]
    yield* admin("PATCH", "/collections/notes", { fields: renamed })
    expect(yield* titles("collection=notes&where[order][gt]=9")).toEqual(["10"])
    expect(yield* titles("collection=notes&sort=fresh")).toHaveLength(2)
    yield* admin("PATCH", "/collections/notes", { remove: ["order", "fresh"] })
    expect((yield* Sqlite).prepare("SELECT count(*) AS n FROM field_values").get().n).toBe(2)
  })

  siteTest("reads a large document's values from R2 if it has come without them, as from a backup", function* () {
    yield* withProducts
    const { id } = yield* createPost("Large", { collection: "products", fields: { body: large, price: 3 } })
    ;(yield* Sqlite).exec("DELETE FROM short_fields")
    yield* admin("POST", `/documents/${id}/publish`)
    expect((yield* ask("collection=products&where[price]=3&fields=price,body")).documents).toMatchObject([
      { fields: { price: 3, body: large } },
    ])
  })
})

describe("what comes with a document", () => {
  siteTest("only the chosen fields, with the HTML of those that have any", function* () {
    yield* withProducts
    yield* product("Tart", { body: "*Hi*", price: 0.1 + 0.2, stocked: false })
    const first = (query) => Effect.map(ask(`collection=products&${query}`), ({ documents }) => documents[0])
    expect(yield* first("")).not.toHaveProperty("fields")
    expect((yield* first("fields=price,stocked,colour")).fields).toEqual({ price: 0.1 + 0.2, stocked: false })
    expect(yield* first("fields=*")).toMatchObject({
      fields: { title: "Tart", body: "*Hi*" },
      html: { body: "<p><em>Hi</em></p>\n" },
    })
  })

  siteTest("references in both directions, while they are live", function* () {
    yield* withProducts
    const photo = yield* uploadPhoto()
    const maker = yield* publishPost("Ada", { collection: "pages", fields: { body: "*Bakes*", image: photo.id } })
    const [jam, secret] = [
      yield* product("Jam", { maker: maker.id }, { date: "2020-01-01" }),
      yield* createPost("Secret"),
    ]
    yield* product("Tart", { maker: maker.id, goesWith: [secret.id, jam.id, maker.id] })

    const reply = yield* ask(`collection=products&where[goesWith]=${jam.id}&expand=maker&fields=goesWith`)
    expect(reply.documents).toMatchObject([
      {
        fields: {
          maker: {
            url: "/ada",
            fields: { body: "*Bakes*", image: { url: origin + photo.url } },
            html: { body: "<p><em>Bakes</em></p>\n" },
          },
          goesWith: [{ title: "Jam" }, { title: "Ada" }],
        },
      },
    ])
    const expanded = yield* ask("collection=products&expand=goesWith&limit=1")
    expect(expanded.documents[0].fields.goesWith).toMatchObject([
      { fields: { maker: { title: "Ada" } } },
      { title: "Ada" },
    ])
    expect(JSON.stringify([reply, expanded])).not.toMatch(new RegExp(`secret|${secret.id}`, "i"))

    const { json } = yield* visit(`/api/documents/${maker.id}?expand=products.maker`)
    expect(json.referrers["products.maker"].map(({ title }) => title)).toEqual(["Tart", "Jam"])
    const pageOfOne = yield* ask("collection=products&sort=date&limit=1&expand=products.goesWith")
    expect(pageOfOne.documents).toMatchObject([
      { title: "Jam", referrers: { "products.goesWith": [{ title: "Tart" }] } },
    ])
  })

  siteTest("a list of references takes only documents that exist, and keeps them from being deleted", function* () {
    yield* withProducts
    const jam = yield* createPost("Jam")
    const fields = { goesWith: [jam.id, "doc_none"] }
    expect(yield* send("POST", "/documents", { collection: "products", fields })).toMatchObject({
      status: 400,
      json: { field: "goesWith" },
    })
    yield* product("Tart", { goesWith: [jam.id] })
    expect((yield* admin("GET", `/documents/${jam.id}/uses`)).uses).toMatchObject([{ title: "Tart" }])
  })

  siteTest("a page of very large documents is cut short, and the cursor goes on", function* () {
    yield* commitDocuments(
      "posts",
      [1, 2, 3].map((date) => ({ date, fields: { title: `${date}`, summary: "x".repeat(1_500_000) } })),
    )
    const first = yield* ask("fields=*")
    expect(first.documents.map(({ title }) => title)).toEqual(["3", "2"])
    expect(yield* ask(`fields=*&after=${first.next}`)).toMatchObject({ documents: [{ title: "1" }], next: null })
  })
})

describe("counts", () => {
  siteTest("by term and by collection leave out drafts", function* () {
    yield* publishPost("A", { tags: ["Sweet", "Jam"] })
    const { id } = yield* publishPost("B", { tags: ["Gone", "Sweet"] })
    yield* publishPost("C", { collection: "pages", tags: ["Sweet"], authors: ["Ada"] })
    yield* createPost("D", { tags: ["Secret"] })
    yield* act(id, "unpublish")
    expect(yield* counts("by=tags")).toEqual([
      ["tags/jam", 1],
      ["tags/sweet", 2],
    ])
    expect(yield* counts("by=tags&limit=1&after=tags/jam")).toEqual([["tags/sweet", 2]])
    expect(yield* counts("by=tags&collection=pages")).toEqual([["tags/sweet", 1]])
    expect(yield* counts("by=collection")).toEqual([
      ["pages", 1],
      ["posts", 1],
    ])
    expect(yield* counts("by=collection&term=tags/jam")).toEqual([["posts", 1]])
    expect((yield* visit("/api/counts?by=authors")).json).toEqual({
      counts: [{ id: "authors/ada", name: "Ada", url: "/authors/ada", count: 1 }],
      next: null,
    })
  })

  siteTest("by month follow the site's zone, as the filter does", function* () {
    const dates = ["2026-12-31T14:59Z", "2026-12-31T15:00Z", "2027-01-01T03:00Z", "2027-01-20T00:00Z"]
    yield* commitDocuments(
      "posts",
      dates.map((date) => ({ date: Date.parse(date), terms: ["tags/a"], fields: { title: date } })),
    )
    for (const [timeZone, inJanuary] of [
      ["UTC", 2],
      ["Asia/Tokyo", 3],
      ["America/New_York", 1],
    ] as const) {
      yield* admin("PATCH", "/settings", { timeZone })
      const months = [
        ["2027-01", inJanuary],
        ["2026-12", 4 - inJanuary],
      ]
      expect([yield* counts("by=month"), yield* counts("by=month&term=tags/a")]).toEqual([months, months])
      expect(yield* titles("month=2027-01")).toHaveLength(inJanuary)
    }
  })
})

describe("on a large site", () => {
  siteTest(
    "a query that no index can narrow is refused, and a narrower one is answered",
    function* () {
      yield* withProducts
      const items = Array.from({ length: 10_400 }, (_, n) => ({
        date: n,
        terms: n < 200 ? ["tags/old"] : [],
        fields: { title: `${n}`, price: n, stocked: n < 5_100 },
      }))
      for (let from = 0; from < items.length; from += 2_600)
        yield* commitDocuments("products", items.slice(from, from + 2_600))
      const refused = yield* visit("/api/documents?collection=products&where[stocked]=true&sort=-price")
      expect(refused).toMatchObject({ status: 400, json: { message: expect.stringContaining("more than 5000") } })
      expect(yield* titles("collection=products&where[stocked]=true&limit=1")).toEqual(["5099"])
      expect(yield* titles("collection=products&term=tags/old&sort=-price&limit=1")).toEqual(["199"])
      expect(yield* counts("by=month&collection=products")).toEqual([["1970-01", 10_400]])
    },
    120_000,
  )

  siteTest(
    "a listing's later pages are right while its blocks fill and empty",
    function* () {
      const ids = yield* manyPosts(2_300)
      yield* admin("PATCH", "/settings", { postsPerPage: 100 })
      yield* act(ids[1_500], "unpublish")
      const numbers = Array.from({ length: 2_300 }, (_, index) => 2_300 - index).filter((n) => n !== 1_501)
      for (const number of [2, 6, 7, 9, 14, 19, 23]) {
        const shown = Array.from((yield* page(`/page/${number}`)).matchAll(/>Post (\d+)</g), ([, n]) => Number(n))
        expect(shown).toEqual(numbers.slice((number - 1) * 100, number * 100))
      }
      expect((yield* visit("/page/24")).status).toBe(404)
    },
    60_000,
  )
})

siteTest("the largest query that is allowed is within D1's limits, over any state of the site", function* () {
  yield* withProducts
  const { id } = yield* product("Tart", { price: 1, sizes: ["S"], colour: "red", stocked: true }, { tags: ["A"] })
  const { id: release } = yield* admin("POST", "/releases", { name: "Next" })
  const where = {
    price: { gte: 0, lte: 2, in: [1, 2], ne: 3 },
    sizes: { all: ["S", "S", "S"], nin: ["M"] },
    colour: { in: ["red", "green"] },
    stocked: { eq: true },
  }
  const query = { collection: "products", term: "tags/a", where }
  for (const viewpoint of [{ perspective: "live" }, { perspective: "drafts" }, { release }]) {
    for (const sort of ["title", "date", "publishedAt"]) {
      const more = { sort, fields: "price", expand: "maker,goesWith,products.maker,products.goesWith" }
      expect((yield* admin("POST", "/query", { ...query, ...viewpoint, ...more })).documents).toMatchObject([{ id }])
    }
    for (const by of ["month", "tags"]) {
      expect((yield* admin("POST", "/query/counts", { ...query, ...viewpoint, by })).counts).toMatchObject([
        { count: 1 },
      ])
    }
  }
})

siteTest("the editors' list takes the query's conditions and order, over drafts, beside its own filters", function* () {
  yield* withProducts
  const cheap = yield* product("Cheap", { price: 9 }, { tags: ["Sweet"] })
  yield* admin("PATCH", `/documents/${cheap.id}`, { fields: { price: 1 } })
  for (const price of [3, 2, 8]) yield* createPost(`P${price}`, { collection: "products", fields: { price } })
  const listed = (query) =>
    Effect.map(admin("GET", `/documents?${query}`), ({ documents, next }) => [
      documents.map(({ title }) => title),
      next,
    ])
  expect(yield* listed("where[price][lt]=5")).toEqual([["P2", "P3", "Cheap"], null])
  expect(yield* listed("term=tags/sweet&owner=admin")).toEqual([["Cheap"], null])
  expect(yield* listed("sort=-price&status=draft&search=p&owner=admin")).toEqual([["P8", "P3", "P2"], null])
  const [first, next] = yield* listed("collection=products&sort=price&limit=2")
  yield* createPost("P0", { collection: "products", fields: { price: 0 } })
  expect([first, yield* listed(`collection=products&sort=price&after=${next}`)]).toEqual([
    ["Cheap", "P2"],
    [["P3", "P8"], null],
  ])
  for (const query of ["where[prize]=1", "status=trashed&sort=price"])
    expect((yield* send("GET", `/documents?${query}`)).status).toBe(400)
})

import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { keysIn, query, upload } from "../support/backup.ts"
import { page, publishPost } from "../support/publishing.ts"
import { admin, siteTest } from "../support/site.ts"
import { importSource, reportOf, statusAt, undo } from "./importSource.ts"
import { bytesOf, folder, read, wxr, wxrItem, wxrMeta } from "./read.ts"

const product = (id, fields, under = "shop") =>
  wxrItem(id, { post_type: "product", link: `https://old.example/blog/${under}/p${id}/` }, wxrMeta(fields))
const shop = wxr(
  product(1, { _price: 9.5, code: 12, since: "2020-01-02", maker: "https://else.example/", 産地: "Medlar" }),
  product(2, { _price: 3, code: "B-2" }),
  wxrItem(3, {}, wxrMeta({ mood: "Glad" })),
)
const fieldsOf = ({ documents }) =>
  Effect.forEach(documents, ({ id }) => Effect.map(admin("GET", `/documents/${id}`), ({ fields }) => fields))
const summary = (needs) =>
  needs.map(({ collection, folder, fields }) => [
    collection,
    folder,
    fields.map(({ label, type }) => `${label} ${type}`).join(", "),
  ])

siteTest("shows in a dry run what a source needs, changes nothing, and then makes just that", function* () {
  const uploaded = yield* upload(Buffer.from(shop))
  const start = (options) => Effect.flatMap(admin("POST", "/imports", { ...uploaded, ...options }), reportOf)
  const commits = yield* query("SELECT max(no) FROM commits")
  const dry = yield* start({ dryRun: true, create: true })
  expect(dry).toMatchObject({ dryRun: true, published: 3, documents: [] })
  expect(summary(dry.needs)).toEqual([
    [
      "product",
      "/shop",
      "Title text, Body markdown, Summary longText, Cover image media, Price number, Code text, Since dateTime, Maker url, 産地 text",
    ],
    ["posts", undefined, "Mood text"],
  ])
  expect([yield* query("SELECT max(no) FROM commits"), yield* keysIn(`scratch/${dry.runId}/entries`)]).toEqual([
    commits,
    [],
  ])

  const report = yield* start({ create: true })
  expect(report).toMatchObject({ made: dry.needs, published: 3, skipped: [], unanswered: [] })
  expect(yield* fieldsOf(report)).toMatchObject([
    { price: 9.5, code: "12", since: "2020-01-02T00:00:00.000Z", maker: "https://else.example/" },
    { price: 3, code: "B-2" },
    { mood: "Glad" },
  ])
  expect(Object.values((yield* fieldsOf(report))[0])).toContain("Medlar")
  expect(yield* page("/shop")).toContain("Post 2")
  expect([yield* page("/shop/p1"), yield* page("/api/content/documents?collection=product")].join()).not.toContain(
    "Medlar",
  )

  const again = yield* importSource(shop, { create: true })
  expect([again.made, again.documents.map(({ outcome }) => outcome)]).toEqual([undefined, Array(3).fill("unchanged")])
  yield* undo(report)
  expect((yield* admin("GET", "/collections")).collections.map(({ id, fields }) => [id, fields.length])).toEqual([
    ["pages", 4],
    ["posts", 4],
  ])
})

siteTest("makes nothing unasked, reports what has no place, and fills it in at a later import", function* () {
  const first = yield* importSource(shop)
  expect(first).toMatchObject({ published: 1, needs: [{ collection: "product" }, { collection: "posts" }] })
  expect(first.skipped.join("\n")).toMatch(
    /product 1.*no collection "product".*--create.*\n.*\n.*no field.*: mood\. --create/,
  )
  const second = yield* importSource(shop, { create: true })
  expect(second.documents.map(({ outcome }) => outcome)).toEqual(["created", "created", "updated"])
})

siteTest(
  "fills a collection's own fields, whatever their spelling, and reports a value that does not fit",
  function* () {
    const types = {
      title: "text",
      content: "markdown",
      startDate: "dateTime",
      inStock: "boolean",
      sizes: "textList",
      price: "number",
      photo: "media",
    }
    yield* admin("POST", "/collections", {
      id: "Product",
      fields: Object.entries(types).map(([name, type]) => ({ name, type })),
    })
    const report = yield* importSource(
      wxr(
        product(1, {
          start_date: "3 March 2021",
          "in-stock": "yes",
          Sizes: 4,
          price: "cheap",
          photo: "a.png",
          title: "Other",
        }),
      ),
    )
    expect(yield* fieldsOf(report)).toEqual([
      { title: "Post 1", content: "Text.\n", startDate: "2021-03-03T00:00:00.000Z", inStock: true, sizes: ["4"] },
    ])
    expect(report.skipped.join("\n")).toMatch(
      /"cheap" is not a number.*\n.*"a.png" is not a file.*\n.*title has another value/,
    )
  },
)

siteTest("gives a new collection no address that the site or the source uses", function* () {
  yield* publishPost("Ours", { path: "/shop" })
  const other = (id, post_type, link) => wxrItem(id, { post_type, link: `https://old.example/blog${link}` })
  const source = wxr(
    product(1, {}),
    other(2, "podcast", "/talks/a/"),
    other(3, "page", "/talks/"),
    other(4, "search", "/search/a/"),
  )
  yield* importSource(source, { create: true })
  const { collections } = yield* admin("GET", "/collections")
  expect(collections.flatMap(({ listingPath }) => listingPath ?? [])).toEqual(["/search-pages"])
  expect(yield* Effect.forEach(["/shop", "/shop/p1", "/talks", "/talks/a"], statusAt)).toEqual(Array(4).fill("200"))
})

it("keeps a WordPress field that only looks like a file's id or a field's key", async () => {
  const fields = { profile_views: 7, download_count: 7, hero_image: 7, sport: "field_hockey", _sport: "field_5f3a" }
  const lists = { none: "a:0:{}", mixed: 'a:2:{i:0;s:1:"a";s:4:"size";s:1:"b";}' }
  const file = "https://old.example/blog/a.jpg"
  const { entries } = await read(
    bytesOf(
      wxr(
        wxrItem(1, {}, wxrMeta({ ...fields, ...lists })),
        wxrItem(7, { post_type: "attachment", attachment_url: file }),
      ),
    ),
  )
  expect(entries[0].custom).toEqual({
    profile_views: 7,
    download_count: 7,
    hero_image: file,
    sport: "field_hockey",
    none: [],
    mixed: { 0: "a", size: "b" },
  })
})

it("keeps an `index` that is a position, and the pictures after the cover", async () => {
  const heads = ["index: 0", "index: 1", "index: false", "images: [a.png, b.png]", "images: [a.png]"]
  const { entries } = await read(
    folder(Object.fromEntries(heads.map((head, at) => [`${at}.md`, `---\n${head}\n---\nText.`]))),
  )
  expect(entries.map(({ seo, custom, image }) => ({ ...seo, ...custom, image }))).toEqual([
    { index: 0 },
    { index: 1 },
    { noindex: true },
    { image: "a.png", images: ["a.png", "b.png"] },
    { image: "a.png" },
  ])
})

import { hash } from "node:crypto"
import { gzipSync } from "node:zlib"
import { describe, expect } from "@effect/vitest"
import { parseRssFeed } from "feedsmith"
import * as Effect from "effect/Effect"
import * as Xml from "effect/encoding/Xml"
import * as Result from "effect/Result"
import * as TestClock from "effect/testing/TestClock"
import { Sqlite } from "../../src/layers/memory/Database.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import * as StoredPagesLayer from "../../src/layers/sql/site/public/StoredPages.ts"
import { locateUnprefixed, withStoredPage } from "../../src/layers/sql/site/public/Queries.ts"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import { Commits } from "../../src/services/site/Commits.ts"
import { created } from "../../src/services/site/model/Entity.ts"
import { StoredPages } from "../../src/services/site/public/StoredPages.ts"
import { act, manyPosts, page, publishPost, settled, storedPages, uploadPhoto } from "../support/publishing.ts"
import { admin, createPost, origin, send, siteTest, visit } from "../support/site.ts"

const etag = (path) => Effect.map(visit(path), ({ headers }) => headers.get("etag"))
const status = (path) => Effect.map(visit(path), (reply) => reply.status)
const moved = (path) => Effect.map(visit(path), (reply) => `${reply.status} ${reply.headers.get("location")}`)
const titles = (path) =>
  Effect.map(page(path), (html) => Array.from(html.matchAll(/<h2><a [^>]*>([^<]*)/g), (m) => m[1]))
const locations = (path) =>
  Effect.map(page(path), (xml) => Result.getOrThrow(Xml.parse(xml))).pipe(
    Effect.map((root) => [...Xml.children(root, "url"), ...Xml.children(root, "sitemap")]),
    Effect.map((entries) => entries.map((entry) => Xml.text(Xml.children(entry, "loc")[0]).replace(origin, ""))),
  )

const callsFor = Effect.fnUntraced(function* (path, init) {
  yield* settled
  const { calls } = yield* (yield* Seam).record(Effect.andThen(visit(path, init), settled))
  return calls.map(({ target, operation }) => (target === "database" ? target : `${target} ${operation}`))
})

describe("what a page costs", () => {
  siteTest("a stored page is one D1 round trip", function* () {
    const { url } = yield* publishPost("Quince")
    for (const path of [url, "/", "/feed.xml", "/robots.txt", "/sitemap.xml", "/nothing"]) {
      const rendered = yield* visit(path)
      yield* settled
      expect(yield* callsFor(path)).toEqual(["database"])
      expect(yield* visit(path)).toMatchObject({ status: rendered.status, text: rendered.text })
    }
    const headers = { "if-none-match": `W/${yield* etag(url)}` }
    expect(yield* visit(url, { headers })).toMatchObject({ status: 304, text: "" })
  })

  siteTest("the statement that finds a page is not planned again for each address", function* () {
    const sqlite = yield* Sqlite
    // SQLite asks this only while it plans.
    let asked = 0
    sqlite.setAuthorizer(() => (asked++, 0))
    const find = sqlite.prepare(withStoredPage(locateUnprefixed.path, 5))
    asked = 0
    find.all("/a/page/2", "/a", 2, '["/a/page/2?p=1"]', '["/a/*","/*"]', "/a/page/2", '"1-a"')
    expect(asked).toBe(0)
  })

  siteTest("a page that nobody stored is rendered from that same round trip, and written back", function* () {
    yield* manyPosts(1)
    expect(yield* callsFor("/posts/p1")).toEqual(["database", "database"])
  })

  siteTest("a page is the same whether or not its source came with the look for it", function* () {
    yield* publishPost("Plum", { tags: ["Stone fruit"] })
    const { url } = yield* publishPost("Quince")
    const sqlite = yield* Sqlite
    const firstVisit = Effect.fnUntraced(function* (path, storedVisitsBefore) {
      yield* Effect.replicateEffect(Effect.andThen(visit("/robots.txt"), settled), storedVisitsBefore)
      sqlite.exec("DELETE FROM stored_pages")
      const { value, calls } = yield* (yield* Seam).record(Effect.tap(visit(path), settled))
      return { calls: calls.length, page: [value.text, value.headers.get("etag"), value.headers.get("cache-tag")] }
    })
    for (const path of [url, "/posts/plum", "/", "/feed.xml", "/tags/stone-fruit"]) {
      const [prefetched, read] = [yield* firstVisit(path, 0), yield* firstVisit(path, 60)]
      expect(prefetched.page).toEqual(read.page)
      expect(prefetched.calls).toBeLessThan(read.calls)
    }
  })

  siteTest("a large page is kept in R2, and leaves it when it is unpublished", function* () {
    const body = Array.from({ length: 4000 }, (_, n) => hash("sha1", `${n}`)).join(" ")
    const { id, url } = yield* publishPost("Long", { fields: { body } })
    expect((yield* storedPages)[url]).toBeNull()
    expect(yield* callsFor(url)).toEqual(["database", "blobs get"])
    expect(yield* page(url)).toContain(body)
    yield* act(id, "unpublish")
    expect((yield* (yield* Blobs).list("pages/")).blobs).toEqual([])
  })

  siteTest("the pages rendered longest ago give way when the room in D1 is used up", function* () {
    const filling = StoredPages.use((pages) =>
      Effect.forEach(["/a", "/b", "/c", "/a", "/d"], (path, version) =>
        pages.put(path, `${version}`, new Uint8Array(9)),
      ),
    )
    yield* Effect.provide(
      filling,
      StoredPagesLayer.layer({ totalBytes: 3 * gzipSync(new Uint8Array(9)).toString("base64").length }),
    )
    expect(Object.keys(yield* storedPages)).toEqual(["/c", "/a", "/d"])
  })

  siteTest("a publish makes the same calls on a site of 2 documents and of 500", function* () {
    const publishing = Effect.gen(function* () {
      const { id } = yield* createPost("One more")
      yield* TestClock.adjust("2 seconds")
      return (yield* (yield* Seam).record(act(id, "publish"))).calls.length
    })
    yield* publishPost("First")
    const small = yield* publishing
    yield* manyPosts(500)
    yield* settled
    expect(yield* publishing).toBe(small)
  })
})

describe("what a page depends on", () => {
  siteTest("each change refreshes the pages that show it, and no others", function* () {
    const photo = yield* uploadPhoto()
    yield* admin("POST", "/collections", {
      id: "notes",
      fields: [
        { name: "title", type: "text" },
        { name: "about", type: "reference" },
      ],
    })
    const tart = yield* publishPost("Tart", { tags: ["Sweet"], fields: { image: photo.id } })
    const plain = yield* publishPost("Plain", { collection: "pages" })
    yield* publishPost("Child", { collection: "pages", parent: plain.id })
    yield* publishPost("Note", { collection: "notes", fields: { about: tart.id } })
    const paths = ["/", "/feed.xml", "/tags/sweet", "/posts/tart", "/plain", "/child", "/notes", "/notes/note"]

    const refreshedBy = Effect.fnUntraced(function* (change, words) {
      const before = yield* Effect.forEach(paths, etag)
      yield* TestClock.adjust("2 seconds")
      yield* change
      const after = yield* Effect.forEach(paths, (path) => visit(path))
      return {
        changed: paths.filter((_, n) => after[n].headers.get("etag") !== before[n]),
        showing: paths.filter((_, n) => after[n].text.includes(words)),
      }
    })
    const retitle = ({ id }, title) =>
      Effect.andThen(admin("PATCH", `/documents/${id}`, { fields: { title } }), act(id, "publish"))
    const withTart = ["/", "/feed.xml", "/tags/sweet", "/posts/tart"]
    const themed = paths.filter((path) => path !== "/feed.xml")

    expect(
      yield* refreshedBy(admin("PATCH", `/documents/${tart.id}`, { fields: { title: "Draft" } }), "Draft"),
    ).toEqual({ changed: [], showing: [] })
    expect(yield* refreshedBy(admin("PATCH", "/settings", { title: "Bakery" }), "Bakery")).toEqual({
      changed: paths,
      showing: paths,
    })
    expect(yield* refreshedBy(admin("PUT", "/menus/main", { items: [{ label: "Oven", url: "/" }] }), "Oven")).toEqual({
      changed: paths,
      showing: themed,
    })
    expect(yield* refreshedBy(admin("PATCH", "/terms/tags/sweet", { name: "Sugary" }), "Sugary")).toEqual({
      changed: withTart,
      showing: withTart.slice(1),
    })
    expect(yield* refreshedBy(admin("PATCH", `/media/${photo.id}`, { alt: "Glazed" }), "Glazed")).toEqual({
      changed: withTart,
      showing: ["/posts/tart"],
    })
    expect(yield* refreshedBy(retitle(plain, "Simple"), "Simple")).toEqual({
      changed: ["/plain", "/child"],
      showing: ["/plain", "/child"],
    })
    expect(yield* refreshedBy(retitle(tart, "Flan"), "Flan")).toEqual({
      changed: [...withTart, "/notes", "/notes/note"],
      showing: [...withTart, "/notes/note"],
    })
    expect(yield* refreshedBy(act(tart.id, "unpublish"), "Flan")).toMatchObject({ showing: [] })
  })

  siteTest("a new origin refreshes pages, feed and sitemap, and keeps the feed's ids", function* () {
    const { url } = yield* publishPost("Tart")
    const paths = [url, "/feed.xml", "/sitemap.xml", "/robots.txt"]
    const [before] = parseRssFeed(yield* page("/feed.xml")).items
    for (const path of paths) expect(yield* page(path)).toContain(origin)
    yield* admin("PATCH", "/settings", { origin: "https://new.example" })
    for (const path of paths) expect(yield* page(path)).toMatch(/^(?![^]*site\.example)[^]*https:\/\/new\.example/)
    expect(parseRssFeed(yield* page("/feed.xml")).items).toMatchObject([
      { guid: before.guid, link: `https://new.example${url}` },
    ])
  })

  siteTest("a new epoch makes stored pages stale, and they are rendered again byte for byte", function* () {
    const { url } = yield* publishPost("Tart", { fields: { body: "# A\n\n- [x] b[^c]\n\n[^c]: d" } })
    const before = yield* visit(url)
    yield* TestClock.adjust("400 days")
    const sqlite = yield* Sqlite
    sqlite.exec("UPDATE site_state SET epoch = 'other'")
    expect(yield* callsFor(url)).toContain("database")
    expect(yield* etag(url)).not.toBe(before.headers.get("etag"))
    expect(yield* page(url)).toBe(before.text)
  })

  siteTest("a document that is withdrawn while its page is being read is not served", function* () {
    yield* manyPosts(1)
    const sqlite = yield* Sqlite
    yield* (yield* Seam).inject(({ operation }) => {
      if (operation === "batch") sqlite.exec("DELETE FROM live_documents")
    })
    expect(yield* status("/posts/p1")).toBe(404)
  })
})

describe("replies", () => {
  siteTest("a public reply carries its tags and lifetime, and browsers revalidate", function* () {
    const { id, url } = yield* publishPost("音楽", { tags: ["Sweet", "和菓子"] })
    const { headers, text } = yield* visit(url, { method: "HEAD" })
    expect(text).toBe("")
    expect(headers.get("cache-tag")).toMatch(
      new RegExp(
        `^shell,document:${id},term:tags/sweet,hash:\\w+,after:${id},after:posts,list:term:tags/sweet,hash:\\w+$`,
      ),
    )
    expect(headers.get("cache-control")).toBe("public, max-age=0, must-revalidate")
    expect(headers.get("cloudflare-cdn-cache-control")).toContain("max-age=60")
    expect((yield* visit(url, { method: "POST" })).status).toBe(405)
  })

  siteTest("a path is found however it is spelled, and what cannot be a path is not found", function* () {
    yield* publishPost("Café 音楽")
    const spellings = ["/posts/café-音楽/", "/posts/cafe%CC%81-%e9%9f%b3%e6%a5%bd", "/posts//café-音楽?utm_source=x"]
    expect(yield* Effect.forEach(spellings, status)).toEqual([200, 200, 200])
    for (const path of [
      "/%ff",
      "/a%00",
      `/${"x".repeat(5000)}`,
      "/_pawl/not-found",
      "/page/0",
      "/page/2",
      "/tags/none",
      "/sitemap-1.xml",
    ]) {
      expect(yield* visit(path)).toMatchObject({ status: 404, text: expect.stringContaining("Page not found") })
    }
  })

  siteTest("a path too long for a key in R2 is published and served", function* () {
    const { id, url } = yield* createPost("Long", { path: `/${"語".repeat(900)}` })
    expect(yield* act(id, "publish")).toMatchObject({ status: "complete" })
    expect(yield* status(url)).toBe(200)
  })

  siteTest("a closed site, or one whose database is down, answers 503 and is not cached", function* () {
    const { id, url } = yield* publishPost("Tart")
    const paths = [
      url,
      "/",
      "/feed.xml",
      "/sitemap.xml",
      "/search?q=tart",
      "/api/search?q=tart",
      "/api/documents",
      `/api/documents/${id}`,
    ]
    const answers = Effect.forEach(paths, (path) =>
      Effect.map(visit(path), (reply) => `${reply.status} ${reply.headers.get("cache-control")}`),
    )
    const sqlite = yield* Sqlite
    sqlite.exec("UPDATE site_state SET closed = 'restoring'")
    expect(new Set(yield* answers)).toEqual(new Set(["503 private, no-store"]))
    expect(yield* page(url)).toContain("This site is being restored.")
    expect((yield* send("POST", `/documents/${id}/preview-links`)).status).toBe(503)
    sqlite.exec("UPDATE site_state SET closed = NULL")
    yield* (yield* Seam).inject(({ target }) => (target === "database" ? "fail" : undefined))
    expect(new Set(yield* answers)).toEqual(new Set(["503 private, no-store"]))
  })

  siteTest("the theme's assets are served at addresses that never change their meaning", function* () {
    const [, href] = /rel="stylesheet" href="([^"]+)"/.exec(yield* page("/"))
    const { headers } = yield* visit(href)
    expect([headers.get("content-type"), headers.get("cache-control")]).toEqual([
      "text/css; charset=utf-8",
      "public, max-age=31536000, immutable",
    ])
    expect((yield* visit("/_pawl/themes/default/old/site.css")).headers.get("cache-control")).not.toContain("immutable")
    expect(yield* status(href.replace("site.css", "..%2Flayout.liquid"))).toBe(404)
  })
})

describe("listings", () => {
  siteTest("pages hold the newest first, and link to each other", function* () {
    yield* admin("PATCH", "/settings", { postsPerPage: 2 })
    yield* manyPosts(4)
    expect([yield* titles("/"), yield* titles("/page/2/")]).toEqual([
      ["Post 4", "Post 3"],
      ["Post 2", "Post 1"],
    ])
    expect(yield* page("/")).toContain('rel="next" href="/page/2"')
    expect(yield* page("/page/2")).toContain('rel="prev" href="/"')
    expect(yield* page("/page/2")).not.toContain('rel="next"')
    expect([yield* status("/page/3"), yield* moved("/page/1")]).toEqual([404, "301 /"])
  })

  siteTest("tags, categories, authors and collections each have a listing and a feed", function* () {
    yield* admin("POST", "/collections", { id: "recipes" })
    yield* publishPost("Other")
    yield* publishPost("Flan", { collection: "recipes", tags: ["和菓子"], categories: ["Puddings"], authors: ["Ada"] })
    for (const path of ["/tags/和菓子", "/categories/puddings", "/authors/ada", "/recipes"]) {
      expect(yield* titles(path)).toEqual(["Flan"])
      expect(parseRssFeed(yield* page(`${path}/feed.xml`)).items).toMatchObject([
        { title: "Flan", dc: { creators: ["Ada"] } },
      ])
    }
    expect(yield* titles("/")).toEqual(["Other"])
    yield* admin("PATCH", "/settings", { homeCollection: "recipes" })
    expect(yield* titles("/")).toEqual(["Flan"])
  })

  siteTest("an entry shows its cover, even if its body is in R2", function* () {
    const { id, url } = yield* uploadPhoto()
    yield* publishPost("Long", { fields: { image: id, body: "word ".repeat(20_000) } })
    yield* publishPost("Short", { fields: { image: id } })
    expect((yield* page("/")).split(`<img src="${url}"`)).toHaveLength(3)
  })

  siteTest("the sitemap becomes an index when its first file is full, and has every document once", function* () {
    const ids = yield* manyPosts(1999)
    yield* admin("PATCH", `/documents/${ids[0]}`, { fields: { title: "Saved" } })
    expect(yield* locations("/sitemap.xml")).toHaveLength(2000)
    const { id, url } = yield* publishPost("One more")
    expect(yield* locations("/sitemap.xml")).toEqual(["/sitemap-0.xml", "/sitemap-1.xml"])
    expect(new Set(yield* locations("/sitemap-0.xml")).size).toBe(2000)
    expect(yield* locations("/sitemap-1.xml")).toEqual([url])
    expect((yield* Sqlite).prepare("SELECT n FROM documents WHERE id = ?").get(id).n).toBe(2000)
    yield* act(id, "unpublish")
    expect([(yield* locations("/sitemap.xml")).length, yield* status("/sitemap-1.xml")]).toEqual([2000, 404])
  })

  siteTest("a document in a later file of the sitemap takes the place of the listing at its address", function* () {
    yield* manyPosts(1999)
    yield* admin("PATCH", "/settings", { languages: ["pt-BR"] })
    yield* publishPost("Olá", { locale: "pt-BR" })
    const homes = Effect.map(
      Effect.forEach(["/sitemap-0.xml", "/sitemap-1.xml"], (file) => locations(file)),
      (files) => files.map((paths) => paths.filter((path) => path === "/" || path === "/pt-br")),
    )
    expect(yield* homes).toEqual([["/", "/pt-br"], []])
    const { id } = yield* publishPost("Home", { path: "/", seo: { noindex: true } })
    yield* publishPost("Início", { path: "/pt-br", locale: "pt-BR" })
    expect(yield* homes).toEqual([[], ["/pt-br"]])
    yield* act(id, "unpublish")
    expect(yield* homes).toEqual([["/"], ["/pt-br"]])
  })

  siteTest("characters that XML forbids never reach the feed", function* () {
    yield* admin("PATCH", "/settings", { title: "Bell\u0007 \uffff& <b>", description: "\u0000]]>" })
    yield* publishPost("<i>A\u0007</i>\ufffe", {
      tags: ["x\u001b"],
      fields: { summary: "<script>1</script> & \u0008" },
    })
    const xml = yield* page("/feed.xml")
    expect(Result.isSuccess(Xml.parse(xml))).toBe(true)
    expect(xml).toContain("<description>&amp;lt;script&amp;gt;1")
    expect(xml).toContain("<title>Bell &amp; &lt;b&gt;</title>")
  })
})

describe("redirects", () => {
  const redirect = (from, to) => admin("PUT", "/redirects", { from, to })
  const move = (id, slug) => Effect.andThen(admin("PATCH", `/documents/${id}`, { slug }), act(id, "publish"))

  siteTest("a move leaves a 301, and moving back makes no loop", function* () {
    const { id } = yield* publishPost("A")
    yield* move(id, "音楽")
    expect(yield* moved("/posts/a?utm_source=x")).toBe("301 /posts/%E9%9F%B3%E6%A5%BD?utm_source=x")
    expect(yield* storedPages).not.toHaveProperty(["/posts/a"])
    yield* move(id, "a")
    expect([yield* status("/posts/a"), yield* moved("/posts/音楽")]).toEqual([200, "301 /posts/a"])
    yield* act(id, "unpublish")
    expect([yield* status("/posts/a"), yield* status("/posts/音楽")]).toEqual([404, 404])
  })

  siteTest("one for a query beats the home page, with or without other parameters", function* () {
    const { url } = yield* publishPost("A")
    yield* redirect("/?p=12", url)
    expect(yield* Effect.forEach(["/?p=12", "/?utm_source=x&p=12"], moved)).toEqual([
      `301 ${url}`,
      `301 ${url}?utm_source=x`,
    ])
    expect(yield* Effect.forEach(["/", "/?p=13"], status)).toEqual([200, 200])
  })

  siteTest("a chain is one hop for the visitor, and a loop is not found", function* () {
    yield* redirect("/c", "https://elsewhere.example/ü?x=%20#y")
    yield* redirect("/b", "/c/")
    yield* redirect("/a", "/b")
    expect(yield* moved("/a/?z=1")).toBe("301 https://elsewhere.example/%C3%BC?x=%20&z=1#y")
    const changes = [
      created("redirect", "/x", { url: "/y" }),
      created("redirect", "/y", { url: "/x" }),
      created("redirect", "/z", { url: "#top" }),
    ]
    yield* (yield* Commits).commit({ actor: "admin", action: "import", changes })
    expect(yield* Effect.forEach(["/x", "/z"], status)).toEqual([404, 404])
  })
})

import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { productFields } from "../support/catalogue.ts"
import { join } from "../support/people.ts"
import { act, manyPosts, page, publishPost, settled, uploadPhoto } from "../support/publishing.ts"
import { admin, createPost, send, siteTest, visit } from "../support/site.ts"
import { install, themeFiles, trustedSigner, tryInstall } from "./support.ts"

const useTheme = Effect.fnUntraced(function* (files, manifest = {}) {
  yield* install(yield* trustedSigner, themeFiles(files, manifest))
  yield* admin("POST", "/themes/plain/activate")
})

const roundTrips = Effect.fnUntraced(function* (work) {
  const { calls } = yield* (yield* Seam).record(Effect.andThen(work, settled))
  return calls.filter(({ target }) => target === "database").length
})

const stored = Effect.fnUntraced(function* (path) {
  yield* visit(path)
  yield* settled
  return yield* visit(path)
})

const latest = `{% query latest, collection: "posts", limit: 2 %}{{ latest | map: "title" | join: "," }}`

describe("a template's queries", () => {
  siteTest("keep a stored page fresh and one round trip, and leave it alone when something else changes", function* () {
    const about = yield* publishPost("About", { collection: "pages" })
    yield* useTheme({ "document.liquid": latest })
    const first = yield* publishPost("One")
    const before = yield* stored(about.url)
    expect([before.text, yield* roundTrips(visit(about.url))]).toEqual(["One", 1])
    expect(before.headers.get("cache-tag")).toContain("list:collection:posts")
    const revalidated = Effect.map(
      visit(about.url, { headers: { "if-none-match": before.headers.get("etag") } }),
      ({ status }) => status,
    )

    yield* publishPost("Other", { collection: "pages" })
    yield* admin("PATCH", `/documents/${first.id}`, { fields: { title: "Draft" } })
    expect(yield* revalidated).toBe(304)
    yield* publishPost("Two", { date: "2030-01-01" })
    expect([yield* revalidated, (yield* stored(about.url)).text]).toEqual([200, "Two,One"])
    yield* act(first.id, "unpublish")
    expect(yield* page(about.url)).toBe("Two")
  })

  siteTest("cost a publish the same however many stored pages show them", function* () {
    yield* useTheme({ "document.liquid": latest })
    yield* manyPosts(40)
    const publish = Effect.flatMap(createPost("New"), ({ id }) => roundTrips(act(id, "publish")))
    yield* publish
    const withFew = yield* publish
    for (let n = 1; n <= 40; n++) yield* stored(`/posts/p${n}`)
    expect(yield* publish).toBe(withFew)
  })

  siteTest("are answered together, and one may depend on another", function* () {
    yield* admin("POST", "/collections", { id: "products", fields: productFields })
    yield* useTheme({
      "not-found.liquid": `
        {%- query cheap, collection: "products", where[price][lt]: 5, sort: "-price" %}
        {%- count tags, by: "tags" %}
        {%- query like, term: cheap.first.tags, where[id][ne]: cheap.first %}
        {%- query none, collection: "later" %}
        {%- for p in cheap %}{{ p.title }}:{{ p.fields.price }} {% endfor %}{{ tags[0].name }}×{{ tags[0].count }} {{ like[0].title }} {{ none.problem }}`,
    })
    for (const price of [1, 3, 9])
      yield* publishPost(`P${price}`, { collection: "products", fields: { price }, tags: price > 1 ? ["Sweet"] : [] })
    // Finding, reading, two batches of queries, and storing.
    expect(yield* roundTrips(visit("/nowhere"))).toBe(5)
    expect(yield* page("/nowhere")).toBe("P3:3 P1:1 Sweet×2 P9 There is no collection later.")
  })

  siteTest("say so when a term's name is given in place of its id, as the API does", function* () {
    yield* useTheme({ "listing.liquid": `{% query a, term: "News" %}{{ a.problem }}` })
    expect(yield* page("/")).toContain("is not the id of a term, such as tags/jam")
    expect((yield* visit("/api/documents?term=News")).status).toBe(400)
  })

  siteTest("that are misspelt, or too many, keep the theme from being activated", function* () {
    const signer = yield* trustedSigner
    const problems = {
      '{% query a, colection: "posts" %}': /"colection" in the query: Expected one of collection, term/,
      '{% query a, collection "posts" %}': /Expected a parameter/,
      "{% for n in (1..31) %}{% query a, limit: n %}{% endfor %}": /more than 30 queries/,
    }
    for (const [template, problem] of Object.entries(problems)) {
      const run = yield* tryInstall(signer, themeFiles({ "listing.liquid": template }))
      expect(run.error ?? (yield* send("POST", "/themes/plain/activate")).json.message).toMatch(problem)
    }
  })
})

describe("templates are given", () => {
  siteTest("previous and next, which follow a document that comes between or leaves", function* () {
    yield* useTheme({ "document.liquid": "{{ document.previous.title }}<{{ document.next.title }}" })
    const on = (title, day) => publishPost(title, { date: `2026-01-${day}` })
    const [a, c, far] = [yield* on("A", 11), yield* on("C", 13), yield* on("Far", 20)]
    const both = Effect.forEach([a, c], ({ url }) => Effect.map(stored(url), ({ text }) => text))
    expect(yield* both).toEqual(["<C", "A<Far"])
    const etag = Effect.map(stored(far.url), ({ headers }) => headers.get("etag"))
    const before = yield* etag
    const b = yield* on("B", 12)
    expect([yield* both, yield* etag]).toEqual([["<B", "B<Far"], before])
    yield* on("First", 10)
    yield* act(b.id, "unpublish")
    expect(yield* both).toEqual(["First<C", "A<Far"])
  })

  siteTest("entries' own fields, long ones and those of references too, but never a private one", function* () {
    const fields = [...productFields, { name: "cost", type: "number", private: true }]
    yield* admin("POST", "/collections", { id: "products", fields })
    yield* useTheme({
      "listing.collection.products.liquid": `{% for e in entries %}{{ e.fields.price }}{{ e.fields.cost }}|{{ e.fields.maker.fields.summary }}|{{ e.fields.body }}{% endfor %}`,
    })
    const maker = yield* publishPost("Ada", { fields: { summary: "Bakes" } })
    yield* publishPost("Tart", {
      collection: "products",
      fields: { price: 2, cost: 77, maker: maker.id, body: "```js\nlet a\n```" },
    })
    expect((yield* stored("/products")).text).toMatch(/^2\|Bakes\|<pre.*hljs-keyword/)
    yield* admin("PATCH", `/documents/${maker.id}`, { fields: { summary: "Cooks" } })
    yield* act(maker.id, "publish")
    expect(yield* page("/products")).toMatch(/^2\|Cooks/)
  })

  siteTest("headings, JSON that is safe in a script, and dates in the site's zone", function* () {
    yield* admin("PATCH", "/settings", { timeZone: "America/New_York" })
    yield* useTheme({
      "document.liquid": `{{ document.title | json }}
{{ document.title | json | raw }}
{{ document.headings | json }}
{{ document.date | date: "%F %H:%M" }} {{ document.date.iso | date: "%H" }} {{ "2026-01-01" | date: "%F" }} {{ "2026-01-01T00:00Z" | date_to_xmlschema }}`,
    })
    const title = `"A" & </script><!-- 'b'`
    const { url } = yield* publishPost(title, {
      date: "2026-07-01T02:30Z",
      fields: { body: "## Fish & *chips*\n### Tea {#own}" },
    })
    const [json, raw, headings, dates] = (yield* page(url)).split("\n")
    expect([JSON.parse(json), raw, /[<>&]/.test(json)]).toEqual([title, json, false])
    expect(JSON.parse(headings)).toEqual([
      { level: 2, id: "fish-chips", text: "Fish & chips" },
      { level: 3, id: "own", text: "Tea" },
    ])
    expect(dates).toBe("2026-06-30 22:30 22 2026-01-01 2025-12-31T19:00:00-05:00")
  })

  siteTest("dates that print, compare and sort as times", function* () {
    yield* useTheme({
      "listing.liquid": `{% assign rising = entries | sort: "date" %}{% assign day = rising[0].date | default: nil %}
{{- rising | map: "title" | join }}|{{ day }}|{{ day.text }}|{{ day | json }}|{% if entries[0].date > day %}later{% endif %}`,
    })
    yield* publishPost("Old", { date: "2026-04-05" })
    yield* publishPost("New", { date: "2026-11-01" })
    expect(yield* page("/")).toBe('Old New|2026-04-05T00:00:00.000Z|April 5, 2026|"2026-04-05T00:00:00.000Z"|later')
  })

  siteTest("Liquid's filters for HTML, whose output is escaped once", function* () {
    yield* useTheme({
      "document.liquid": `{% assign f = document.fields %}{{ f.body | strip_html | truncatewords: 4 }}
|{{ f.body | strip_html }}|{{ f.summary | newline_to_br }}|{{ f.summary | escape | newline_to_br | raw }}
|{{ document.title | escape_once }}|{{ document.title | xml_escape }}|{% if f.body.size > 0 %}full{% endif %}`,
    })
    const { url } = yield* publishPost("<R&D>", { fields: { body: "Fish & *chips*\n\nin `<b>`", summary: "a<b\nc" } })
    expect((yield* page(url)).replaceAll("\n", "").split("|")).toEqual([
      "Fish &amp; chips in...",
      "Fish &amp; chips in &lt;b&gt;",
      "a&lt;b<br />c",
      "a&lt;b<br />c",
      "&lt;R&amp;D&gt;",
      "&lt;R&amp;D&gt;",
      "full",
    ])
  })

  siteTest("no setting with which a page would fail", function* () {
    const settings = [{ name: "shown", label: "Shown", type: "number", default: 3 }]
    yield* useTheme({ "listing.liquid": "{% query a, limit: settings.shown %}{{ settings.shown }}" }, { settings })
    const { status, json } = yield* send("PATCH", "/themes/plain/settings", { settings: { shown: 0 } })
    expect([status, json.message]).toEqual([409, expect.stringMatching(/not saved.*"limit".*between 1 and 200/)])
    expect(yield* page("/")).toBe("3")
    yield* admin("PATCH", "/themes/plain/settings", { settings: { shown: 5 } })
    expect(yield* page("/")).toBe("5")
  })

  siteTest("the settings that the theme declares, which an admin can try before saving", function* () {
    const settings = [
      { name: "motto", label: "Motto", type: "text", default: "Fresh" },
      { name: "ink", label: "Ink", type: "color" },
      { name: "logo", label: "Logo", type: "media" },
    ]
    yield* useTheme({ "listing.liquid": "{{ settings.motto }}{{ settings.ink }}{{ settings.logo.alt }}" }, { settings })
    const logo = yield* uploadPhoto("Loaf")
    const values = { motto: "<Hot>", ink: "#00ff00", logo: logo.id }
    const { url } = yield* admin("POST", "/themes/plain/preview", { settings: values })
    expect([yield* page(url), yield* page("/")]).toEqual(["&lt;Hot&gt;#00ff00Loaf", "Fresh"])
    for (const bad of [{ ink: "red;}" }, { motto: 1 }, { logo: "media_none" }, { other: "" }]) {
      expect((yield* send("PATCH", "/themes/plain/settings", { settings: bad })).status).toBe(400)
    }
    yield* Effect.forEach(
      Object.entries(values),
      ([name, value]) => admin("PATCH", "/themes/plain/settings", { settings: { [name]: value } }),
      { concurrency: 3 },
    )
    expect((yield* stored("/")).text).toBe("&lt;Hot&gt;#00ff00Loaf")
    yield* admin("PATCH", `/media/${logo.id}`, { alt: "Bun" })
    expect(yield* page("/")).toBe("&lt;Hot&gt;#00ff00Bun")
    yield* admin("PATCH", "/themes/plain/settings", { settings: { motto: null, logo: null } })
    expect(yield* page("/")).toBe("Fresh#00ff00")
  })
})

describe("the home page", () => {
  siteTest("is the document at /, while that is live", function* () {
    yield* manyPosts(11)
    const { id, url } = yield* createPost("Welcome", { collection: "pages", path: "/", fields: { body: "Hello" } })
    expect([url, (yield* stored("/")).text]).toEqual(["/", expect.not.stringContaining("Hello")])
    yield* admin("PATCH", `/documents/${id}`, { slug: "front" })
    yield* act(id, "publish")
    expect(yield* page("/")).toMatch(/<title>A new site<[^]*Welcome[^]*Hello[^]*Post 11/)
    expect((yield* page("/sitemap.xml")).match(/<loc>https?:\/\/[^/]+\/</g)).toHaveLength(1)
    expect([(yield* visit("/page/2")).status, (yield* visit("/feed.xml")).status]).toEqual([404, 200])
    expect((yield* send("POST", "/documents", { collection: "pages", path: "/", fields: {} })).status).toBe(409)

    yield* admin("PATCH", `/documents/${id}`, { path: "/welcome" })
    yield* act(id, "publish")
    expect([yield* page("/"), (yield* admin("GET", "/redirects")).redirects]).toEqual([
      expect.not.stringContaining("Hello"),
      [],
    ])
  })

  siteTest("is not for an author to take", function* () {
    const { ask } = yield* join("Ada", "author")
    expect((yield* ask("POST", "/api/admin/documents", { collection: "pages", path: "/", fields: {} })).status).toBe(
      403,
    )
  })
})

for (const theme of ["default", "gazette"]) {
  siteTest(
    `the ${theme} theme has related posts, an archive, indexes, a table of contents and author pages`,
    function* () {
      if (theme !== "default") {
        yield* admin("POST", "/packages", { source: { shipped: theme } })
        yield* settled
        yield* admin("POST", `/themes/${theme}/activate`)
      }
      expect([(yield* visit("/archive")).status, (yield* visit("/tags")).status]).toEqual([404, 404])
      const more = { tags: ["Sweet"], authors: ["Ada"] }
      const { url } = yield* publishPost("Tart", {
        ...more,
        date: "2026-03-05",
        fields: { body: "## One\n## Two\n### Three" },
      })
      yield* publishPost("Jam", { ...more, date: "2026-04-05" })
      yield* createPost("Secret", { tags: ["Hidden"] })
      const photo = yield* uploadPhoto()
      yield* admin("PATCH", "/terms/authors/ada", { description: "Bakes", body: "Since *1843*", picture: photo.id })

      expect(yield* page(url)).toMatch(
        /On this page[^]*href="#three"[^]*tart\.jpg[^]*Bakes[^]*rel="next"[^]*Related[^]*Jam/,
      )
      expect(yield* page("/archive")).toMatch(/2026[^]*href="\/archive\/2026\/04">April <small>1[^]*March/)
      expect(yield* page("/archive/2026/03")).toMatch(/March 2026[^]*Tart/)
      expect(yield* page("/tags")).toMatch(/Sweet <small>2/)
      expect(yield* page("/authors/ada")).toMatch(/tart\.jpg[^]*<em>1843<\/em>/)
      expect(yield* page("/tags")).not.toContain("Hidden")
      expect([(yield* visit("/archive/2025/01")).status, (yield* visit("/tags/page/2")).status]).toEqual([404, 404])
      yield* publishPost("Archive", { collection: "pages", fields: { body: "Ours" } })
      expect(yield* page("/archive")).toContain("Ours")
    },
  )
}

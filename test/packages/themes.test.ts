import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { page, publishPost, uploadPhoto } from "../support/publishing.ts"
import { admin, finish, send, siteTest, visit } from "../support/site.ts"
import { detailOf, filesOf, install, installFrom, themeFiles, trustedSigner, tryInstall } from "./support.ts"

const activate = (id) => send("POST", `/themes/${id}/activate`)
const stylesheetOf = (html) => /\/_pawl\/themes\/[^"]*site\.css/.exec(html)[0]

describe("a theme", () => {
  siteTest("changes every page at once, and pages that are still cached keep their own styles", function* () {
    const { url } = yield* publishPost("Sloe")
    const signer = yield* trustedSigner
    yield* install(signer, themeFiles())
    const before = yield* page(url)
    expect(before).not.toContain("<h1>Plain")

    expect((yield* activate("plain")).status).toBe(204)
    for (const path of [url, "/", "/search", "/missing"]) expect((yield* visit(path)).text).toContain("<h1>Plain")
    const first = stylesheetOf(yield* page(url))
    yield* install(signer, themeFiles({ "assets/site.css": "second {}" }, { version: "2.0.0" }))
    const second = stylesheetOf(yield* page(url))
    expect([yield* page(first), yield* page(second)]).toEqual(["plain {}", "second {}"])
    expect(yield* page(stylesheetOf(before))).toContain("--paper")

    expect((yield* send("DELETE", "/packages/plain")).status).toBe(409)
    yield* activate("default")
    yield* admin("DELETE", "/packages/plain")
    expect(yield* page(url)).toBe(before)
    expect(yield* page(second)).toBe("second {}")
    yield* TestClock.adjust("61 minutes")
    expect((yield* visit(second)).text).not.toBe("second {}")
  })

  siteTest("that fails to render cannot be activated, nor take the active one's place", function* () {
    const signer = yield* trustedSigner
    const endless = "{% for a in (1..1000) %}{% for b in (1..1000) %}{% endfor %}{% endfor %}"
    yield* publishPost("Real")
    for (const [files, cause] of [
      [{ "search.liquid": "{% if %}" }, /search/],
      [{ "parts/unused.liquid": "{{ a | nothing }}" }, /nothing/],
      [{ "listing.tags.liquid": "{% render 'lost' %}" }, /lost/],
      [{ "document.pages.liquid": endless }, /steps/],
      [{ "document.liquid": "{% if document.title == 'Real' %}{% render 'lost' %}{% endif %}" }, /lost/],
    ]) {
      yield* install(signer, themeFiles(files))
      expect(yield* activate("plain")).toMatchObject({ status: 409, json: { message: expect.stringMatching(cause) } })
    }
    yield* install(signer, themeFiles())
    yield* activate("plain")
    expect((yield* tryInstall(signer, themeFiles({ "listing.liquid": "{% if %}" }))).error).toMatch(/could not render/)
    expect(yield* page("/")).toContain("<h1>Plain")
  })

  siteTest("is previewed under a link that visitors do not see, and that ends", function* () {
    const post = yield* publishPost("Sloe")
    yield* install(yield* trustedSigner, themeFiles())
    const { url } = yield* admin("POST", "/themes/plain/preview")
    const home = yield* visit(url)
    expect(home.headers.get("cache-control")).toBe("private, no-store")
    expect(home.text).toContain(`href="${url}${post.url.slice(1)}"`)
    for (const path of [post.url.slice(1), "search?q=sloe"]) expect(yield* page(url + path)).toMatch(/<h1>Plain.*Sloe/s)
    expect(yield* page(post.url)).not.toContain("<h1>Plain")
    yield* TestClock.adjust("61 minutes")
    expect((yield* visit(url)).status).toBe(404)
  })

  siteTest("gives way to the default when its key is distrusted", function* () {
    const signer = yield* trustedSigner
    yield* install(signer, themeFiles())
    yield* activate("plain")
    const { url } = yield* admin("POST", "/themes/plain/preview")
    expect(yield* admin("DELETE", `/package-keys/${signer.key}`)).toEqual({ deactivated: ["plain"] })
    expect(yield* page("/")).not.toContain("<h1>Plain")
    expect((yield* activate("plain")).json.message).toMatch(/does not trust/)
    expect((yield* visit(url)).status).toBe(404)
  })

  siteTest("Gazette draws the example site", function* () {
    yield* finish(yield* admin("POST", "/example-site/seed"))
    yield* installFrom({ shipped: "gazette" })
    expect((yield* activate("gazette")).status).toBe(204)
    expect((yield* detailOf("gazette")).active).toBe(true)
    for (const path of ["/", "/recipes/hedgerow-tart"]) expect(yield* page(path)).toContain('class="banner')
  })
})

const publishBlocks = Effect.fnUntraced(function* (body) {
  const fields = [
    { name: "title", type: "text" },
    { name: "body", type: "blocks" },
  ]
  yield* admin("POST", "/collections", { id: "notes", label: "Notes", urlPattern: "/notes/{slug}", fields })
  const document = yield* admin("POST", "/documents", { collection: "notes", fields: { title: "Note", body } })
  yield* finish(yield* admin("POST", `/documents/${document.id}/publish`))
  return document
})

const blockTypes = Effect.map(admin("GET", "/blocks"), ({ blocks }) => blocks.map(({ type }) => type))

describe("a plugin's blocks", () => {
  siteTest("show while it is enabled, and keep their data when it is gone", function* () {
    const photo = yield* uploadPhoto()
    const body = [
      { type: "callout", data: { tone: "tip", title: "<b>Mind</b>", text: "the *oven*" } },
      { type: "gallery", data: { images: [photo.id], caption: "Tarts" } },
    ]
    const { id, url } = yield* publishBlocks(body)
    const without = yield* page(url)
    yield* installFrom({ shipped: "blocks" })
    expect(yield* blockTypes).toEqual(["markdown", "image", "html", "callout", "gallery", "embed"])
    const html = yield* page(url)
    expect(html).toMatch(/&lt;b&gt;Mind.*the <em>oven<\/em>/s)
    expect(html).toContain('name="description" content="Mind the oven Tarts"')
    expect(html).toContain(`src="${photo.url}"`)
    expect(yield* page(/\/_pawl[^"]*blocks\.css/.exec(html)[0])).toContain(".callout")

    yield* admin("PATCH", "/packages/blocks", { enabled: false })
    expect([yield* page(url), yield* blockTypes]).toEqual([without, ["markdown", "image", "html"]])
    yield* admin("DELETE", "/packages/blocks")
    expect((yield* admin("PATCH", `/documents/${id}`, { fields: { title: "Note" } })).fields.body).toEqual(body)
    yield* installFrom({ shipped: "blocks" })
    expect(yield* page(url)).toBe(html)
  })

  siteTest("embed known players from the addresses that people copy, and link to the rest", function* () {
    yield* installFrom({ shipped: "blocks" })
    const youtube = "https://www.youtube-nocookie.com/embed/aB_c-1"
    const players = {
      "https://www.youtube.com/watch?feature=share&v=aB_c-1&t=42s": `${youtube}?start=42`,
      "https://youtu.be/aB_c-1?si=x": youtube,
      " https://M.YouTube.com/shorts/aB_c-1 ": youtube,
      "https://vimeo.com/123456#t=1": "https://player.vimeo.com/video/123456?dnt=1",
      "https://open.spotify.com/intl-de/track/4u?si=1": "https://open.spotify.com/embed/track/4u",
      "https://soundcloud.com/a/b": "https://w.soundcloud.com/player/?url=https%3A%2F%2Fsoundcloud.com%2Fa%2Fb",
      "https://codepen.io/a/pen/xyz": "https://codepen.io/a/embed/xyz",
    }
    const others = ["https://example.org/film", "https://www.youtube.com/@channel", "javascript:x"]
    const { url } = yield* publishBlocks(
      [...Object.keys(players), ...others].map((url) => ({ type: "embed", data: { url } })),
    )
    const html = yield* page(url)
    expect(Array.from(html.matchAll(/<iframe[^>]* src="([^"]*)"/g), ([, src]) => src)).toEqual(Object.values(players))
    expect(Array.from(html.matchAll(/embed-link"><a href="([^"]*)"/g), ([, href]) => href)).toEqual(others.slice(0, 2))
  })

  siteTest("that the theme fails to draw are drawn by the default, in the JSON API too", function* () {
    const picky = "{% if block.text == 'Odd' %}{% render 'lost' %}{% endif %}"
    yield* install(yield* trustedSigner, themeFiles({ "blocks/markdown.liquid": picky }))
    expect((yield* activate("plain")).status).toBe(204)
    const { id, url } = yield* publishBlocks([{ type: "markdown", data: { text: "Odd" } }])
    expect(yield* page(url)).toContain("<p>Odd</p>")
    expect((yield* visit(`/api/documents/${id}`)).json.html.body).toContain("<p>Odd</p>")
  })

  siteTest("that fail cost the page only themselves, and no two plugins share a type", function* () {
    const signer = yield* trustedSigner
    const plugin = (id) =>
      filesOf(
        { kind: "plugin", id, blocks: [{ type: "odd", label: "Odd" }] },
        { "blocks/odd.liquid": "{% if block.n %}{% render 'lost' %}{% endif %}Even" },
      )
    yield* install(signer, plugin("first"))
    const { url } = yield* publishBlocks([
      { type: "odd", data: { n: 1 } },
      { type: "odd", data: {} },
    ])
    expect(yield* page(url)).toContain('<!-- The block "odd" could not be rendered. -->Even')
    expect((yield* tryInstall(signer, plugin("second"))).error).toMatch(/first already has a block "odd"/)
  })
})

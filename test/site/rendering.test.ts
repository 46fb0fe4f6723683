import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import * as RendererLayer from "../../src/layers/site/render/Renderer.ts"
import { renderTemplate } from "../../src/layers/site/render/Templates.ts"
import { renderThemed } from "../../src/programs/site/public/rendering.ts"
import { defaultSettings } from "../../src/services/site/model/Settings.ts"
import { Themes } from "../../src/services/site/public/Themes.ts"
import { page, publishPost, uploadPhoto } from "../support/publishing.ts"
import { admin, origin, siteTest, visit } from "../support/site.ts"

const htmlOf = Effect.fnUntraced(function* (body) {
  const { id } = yield* publishPost("Post", { fields: { body } })
  return (yield* visit(`/api/documents/${id}`)).json.html.body
})

const sample = `# One & two
## One & two
## Own {#mine}

| a | b |
|---|--:|
| ~~c~~ | d[^n] |

- [x] done
- [ ] main.rs at https://example.org

\`\`\`rust,ignore
fn f() -> &'static str { "<b>" }
\`\`\`

\`\`\`unknown
<b>
\`\`\`

<figure class="alignleft" style="width: 150px; position: fixed"><img src="a.png"><figcaption>Cap</figcaption></figure>

[^n]: Note`

describe("Markdown", () => {
  siteTest("has heading ids, tables, task lists, footnotes, coloured code and imported layout", function* () {
    const html = yield* htmlOf(sample)
    for (const part of [
      '<h1 id="one-two">',
      '<h2 id="one-two-1">',
      '<h2 id="mine">Own</h2>',
      '<th style="text-align:right">b</th>',
      '<a href="#footnote1">',
      'main.rs at <a href="https://example.org">',
      '<span class="hljs-keyword">fn</span>',
      '<span class="hljs-string">&quot;&lt;b&gt;&quot;</span>',
      '<code class="language-unknown">&lt;b&gt;',
      '<figure class="alignleft" style="width:150px">',
    ]) {
      expect(html).toContain(part)
    }
    expect(html.match(/<input [^>]*>/g).map((input) => [/ checked/.test(input), / disabled/.test(input)])).toEqual([
      [true, true],
      [false, true],
    ])
  })

  siteTest("is rendered differently only under a new revision, so that stored pages follow", function* () {
    expect({ revision: RendererLayer.revision, rendered: Fnv1a.hash32(yield* htmlOf(sample)) }).toMatchInlineSnapshot(`
      {
        "rendered": 864145933,
        "revision": 5,
      }
    `)
  })

  siteTest("gives a photo from the library its sizes and alt text", function* () {
    const url = origin + (yield* uploadPhoto()).url
    const html = yield* htmlOf(`![](${url.slice(origin.length)})`)
    expect(html).toContain('alt="A tart" width="1200" height="800"')
    expect(html).toContain(`srcset="${url}?w=320 320w, ${url}?w=640 640w, ${url}?w=960 960w, ${url} 1200w"`)
  })

  siteTest("keeps a known player's frame, and makes a link of any other", function* () {
    const html = yield* htmlOf(
      '<iframe src="//player.vimeo.com/video/1"></iframe><iframe src="https://other.example/x"></iframe><iframe src="/admin"></iframe>',
    )
    expect(html.match(/<iframe [^>]*>/g)).toEqual([expect.stringMatching(/src="https:\/\/player.vimeo.com.*sandbox=/)])
    expect(html).toContain('<a href="https://other.example/x">https://other.example/x</a>')
  })
})

const everyType = Object.entries({
  text: ["Short", "<dd>Short</dd>"],
  longText: ["Two\nlines", '<p class="plain">Two\nlines</p>'],
  markdown: ["*Marked*", "<em>Marked</em>"],
  html: ["<u>Raw</u>", "<u>Raw</u>"],
  number: [0, "<dd>0</dd>"],
  boolean: [false, "<dd>No</dd>"],
  dateTime: ["2027-06-01T23:30:00Z", ">2 June 2027 at 00:30</time>"],
  select: ["Hot", "<dd>Hot</dd>"],
  textList: [["a", "b"], "<li>a</li><li>b</li>"],
  url: ["https://example.org/x", '<a href="https://example.org/x">example.org/x</a>'],
  json: [{ a: [1] }, "&quot;a&quot;: [\n    1"],
  blocks: [
    [
      { type: "markdown", data: { text: "**Block**" } },
      { type: "unknown", data: { text: "Unseen" } },
      { type: "html", data: { html: "<hr>" } },
      { type: "image", data: { url: "/a.png", caption: "Cap" } },
    ],
    /<strong>Block<\/strong><\/p>\s*<hr \/>\s*<figure><img [^>]*src="\/a.png"[^>]*><figcaption>Cap/,
  ],
})

const collectionOf = (types, options) =>
  admin("POST", "/collections", {
    id: "things",
    fields: [
      { name: "title", type: "text" },
      ...types.map((type) => ({ name: type, type, ...(type === "select" && { options }) })),
    ],
  })

describe("the default theme", () => {
  siteTest("shows every type of field, with dates in the site's language and zone", function* () {
    yield* admin("PATCH", "/settings", { language: "en-GB", timeZone: "Europe/London" })
    yield* collectionOf(
      everyType.map(([type]) => type),
      ["Hot"],
    )
    const fields = Object.fromEntries(everyType.map(([type, [value]]) => [type, value]))
    const html = yield* page((yield* publishPost("Thing", { collection: "things", fields })).url)
    for (const [, [, shown]] of everyType) expect(html).toMatch(shown)
    expect(html).not.toContain("Unseen")
  })

  siteTest("has canonical and social tags, and survives a language that Intl refuses", function* () {
    yield* admin("PATCH", "/settings", { language: "en-x" })
    const photo = yield* uploadPhoto()
    const html = yield* page((yield* publishPost("音楽", { fields: { image: photo.id, body: "About it" } })).url)
    expect(html).toContain(`<link rel="canonical" href="${origin}/posts/%E9%9F%B3%E6%A5%BD">`)
    expect(html).toContain(`<meta property="og:image" content="${origin}${photo.url}">`)
    expect(html).toContain('<meta property="og:description" content="About it">')
  })

  siteTest("keeps what people type as text, and their markup free of script", function* () {
    const typed = `"'><script>x</script><img src=x onerror=x>{{ site.origin }}`
    const markup = `${typed}<a href="javascript:x">a</a><style>b{}</style><form><input name=q></form><svg onload=x></svg>\n\n[b](javascript:x)`
    yield* admin("PATCH", "/settings", { title: typed, description: typed })
    yield* admin("PUT", "/menus/main", { items: [{ label: typed, url: '/"><script>' }] })
    yield* collectionOf(["text", "longText", "select", "textList", "json", "markdown", "html", "blocks"], [typed])
    const blocks = [
      { type: "markdown", data: { text: markup } },
      { type: "html", data: { html: markup } },
      { type: "image", data: { url: "javascript:x", alt: typed, caption: typed } },
    ]
    const fields = {
      text: typed,
      longText: typed,
      select: typed,
      textList: [typed],
      json: typed,
      markdown: markup,
      html: markup,
      blocks,
    }
    const { url } = yield* publishPost(typed, {
      collection: "things",
      slug: "x",
      fields,
      tags: [typed],
      authors: [typed],
    })
    const [{ id: tag }] = (yield* admin("GET", "/terms/tags")).terms
    for (const path of [url, "/", "/things", `/${tag}`, "/search?q=script", "/missing"]) {
      const html = yield* page(path)
      expect(html, path).toContain("&lt;script&gt;x&lt;/script&gt;&lt;img src=x onerror=x&gt;{{ site.origin }}")
      expect(html, path).not.toMatch(
        /<script(?! type="application\/ld\+json">[^<]*<\/script>)|<style|="javascript:|<[^>"]* on\w+=|" on\w+=|name=q/,
      )
    }
  })
})

describe("any theme", () => {
  const themeOf = (files) => ({ id: "mine", fingerprint: "1", files: new Map(Object.entries(files)) })
  const render = (source, variables = {}) => renderTemplate(themeOf({ "a.liquid": source }), "a.liquid", variables, {})

  it("escapes by default, and once", () => {
    expect(
      render("{{ x }} {% echo x %} {{ x | escape }} {{ list }} {{ nothing }}{{ none }}", {
        x: "<",
        list: ["<", 1],
        none: null,
      }),
    ).toBe("&lt; &lt; &lt; &lt;1 ")
  })

  it.each([
    ["runs too long", "{% for a in (1..1000) %}{% for b in (1..1000) %}{% endfor %}{% endfor %}", /steps/],
    [
      "takes too much memory",
      '{% assign s = "ab" %}{% for a in (1..40) %}{% assign s = s | append: s %}{% endfor %}',
      /memory/,
    ],
    ["prints too much", `{% for a in (1..30000) %}${"x".repeat(1000)}{% endfor %}`, /characters/],
    ["includes itself", "{% render 'a' %}", /./],
    ["reads the clock", "{{ 'now' | date: '%Y' }}", /present time/],
    ["uses chance", "{{ list | sample }}", /sample/],
    ["reads a file outside it", "{% render '../package.json' %}", /ENOENT/],
  ])("is stopped if it %s", (_, source, cause) => {
    expect(() => render(source)).toThrow(cause)
  })

  siteTest("that cannot render a page leaves it to the default theme", function* () {
    const themes = yield* Themes
    const renderedBy = (files) =>
      renderThemed(
        {
          settings: { ...defaultSettings, theme: "mine" },
          menus: new Map(),
          translatedLinks: new Map(),
          collections: new Map(),
          packages: new Map(),
        },
        { _tag: "NotFound" },
        origin,
      ).pipe(
        Effect.provideService(Themes, {
          ...themes,
          load: (id) => (id === "mine" ? Effect.succeed(themeOf(files)) : themes.load(id)),
        }),
      )
    expect(yield* renderedBy({ "not-found.liquid": "Lost at {{ site.title }}" })).toBe("Lost at A new site")
    expect(yield* renderedBy({ "not-found.liquid": "{% broken %}" })).toContain("Page not found")
  })
})

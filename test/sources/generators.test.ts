/** Each generator's own rules for addresses, languages, listings and the files that it serves. */
import { describe, expect, it } from "vitest"
import { page } from "../support/publishing.ts"
import { siteTest } from "../support/site.ts"
import { answers, importSource } from "./importSource.ts"
import { folder, read } from "./read.ts"

const post = (head = "", body = "Text.") => `---\ntitle: Plum Tart\n${head}\n---\n${body}\n`
const dated = (head = "", body?) => post(`date: 2024-03-01T23:30:00-05:00\n${head}`, body)
const paths = async (files, options?) => (await read(folder(files), options)).entries.map(({ path }) => path)
const languagesIn = async (files) =>
  (await read(folder(files))).entries.map(({ path, locale, translationOf }) =>
    [path, locale, translationOf].join(" ").trim(),
  )

describe("languages", () => {
  const both = ["/ja/posts/a/ ja /posts/a/", "/posts/a/ en"]

  it.each([
    [
      "contentDir",
      { "hugo.toml": '[languages.en]\ncontentDir = "content/english"\n[languages.ja]\ncontentDir = "nihongo"' },
      ["nihongo/posts/a.md", "content/english/posts/a.md"],
    ],
    ["suffix", { "hugo.yaml": "languages: {en: {}, ja: {}}" }, ["content/posts/a.ja.md", "content/posts/a.en.md"]],
    [
      "a bundle's suffix",
      { "hugo.yaml": "languages: {en: {}, ja: {}}" },
      ["content/posts/a/index.ja.md", "content/posts/a/index.md"],
    ],
    [
      "mounts",
      {
        "hugo.yaml":
          "languages: {en: {}, ja: {}}\nmodule: {mounts: [{source: en, target: content, lang: en}, {source: jp, target: content/posts, lang: ja}]}",
      },
      ["jp/a.md", "en/posts/a.md"],
    ],
    [
      "the config folder",
      {
        "config/_default/hugo.toml": "",
        "config/_default/languages.en.toml": 'contentDir = "content/en"',
        "config/_default/languages.ja.toml": 'contentDir = "content/ja"',
      },
      ["content/ja/posts/a.md", "content/en/posts/a.md"],
    ],
    [
      "Zola's suffix",
      { "config.toml": 'base_url = "x"\n[languages.ja]' },
      ["content/posts/a.ja.md", "content/posts/a.md"],
    ],
    ["a suffix, without a configuration", {}, ["posts/a.ja.md", "posts/a.md"]],
  ])("are told by %s", async (_, config, names) => {
    expect(await languagesIn({ ...config, ...Object.fromEntries(names.map((name) => [name, dated()])) })).toEqual(both)
  })

  it("follow Hugo's main language, translationKey and url", async () => {
    expect(
      await languagesIn({
        "hugo.yaml":
          "defaultContentLanguage: pt-BR\ndefaultContentLanguageInSubdir: true\nlanguages: {pt-BR: {}, de: {permalinks: {posts: '/beitrag/:slug'}}}",
        "content/posts/torta.md": dated("translationKey: tart"),
        "content/posts/kuchen.de.md": dated("translationKey: tart"),
        "content/a.de.md": post("url: über"),
        "content/node.js.md": post(),
      }),
    ).toEqual([
      "/pt-br/posts/torta/ pt-BR",
      "/de/beitrag/plum-tart/ de /pt-br/posts/torta/",
      "/de/über/ de",
      "/pt-br/node.js/ pt-BR",
    ])
  })

  it("are told by front matter or by folders in the other generators", async () => {
    expect(
      await languagesIn({
        "_config.yml": "lang: en",
        "a.md": post("lang: en\nref: a"),
        "b.md": post("lang: fr\nref: a"),
        "c.md": post("lang: js"),
      }),
    ).toEqual(["/a.html en", "/b.html fr /a.html", "/c.html"])
    const docs = ["en/a", "en/b", "fr/a", "it/c"].map((name) => [`src/content/docs/${name}.md`, post()])
    expect(await languagesIn({ "astro.config.mjs": "", ...Object.fromEntries(docs) })).toEqual([
      "/en/a/ en",
      "/en/b/ en",
      "/fr/a/ fr /en/a/",
      "/it/c/",
    ])
  })

  siteTest("keep their own menus, links, sections and feeds", function* () {
    const report = yield* importSource({
      "hugo.toml": '[languages.en]\n[languages.ja]\ntitle = "梅"\n[[menu.main]]\nname = "Posts"\nurl = "/posts/"',
      "config/_default/menus.ja.toml": '[[main]]\nname = "記事"\npageRef = "/posts/a"',
      "content/about.ja.md": post("menu: {main: {name: 紹介, weight: 1}}", '[a]({{< ref "/posts/a" >}})'),
      "content/posts/a.md": dated("tags: [C++]\naliases: [/old]"),
      "content/posts/a.ja.md": dated("tags: [C++]\naliases: [/old]"),
    })
    expect(report).toMatchObject({ published: 3, skipped: [], unanswered: ["/categories/", "/ja/categories/"] })
    const html = yield* page("/ja/about")
    expect(html).toMatch(/lang="ja"[^]*梅[^]*href="\/ja\/about\/?"[^>]*>紹介[^]*href="\/ja\/posts\/a\/?"[^>]*>記事/)
    expect(html).toContain('<a href="/ja/posts/a/">a</a>')
    yield* answers({
      "/ja/posts": "301 /ja",
      "/posts/page/3": "301 /",
      "/index.xml": "301 /feed.xml",
      "/ja/posts/index.xml": "301 /ja/feed.xml",
      "/old": "301 /posts/a",
      "/ja/old": "301 /ja/posts/a",
      "/ja/tags": "200",
      "/ja/tags/c++/index.xml": expect.stringMatching(/^301 \/ja\/tags\/c.*\/feed.xml$/),
    })
  })
})

describe("addresses", () => {
  it.each([
    ['[permalinks.page]\ndocs = "/:sections[1:]/:2006/:monthname/:contentbasename"', "/deep/2024/march/my-note/"],
    ['[[permalinks]]\npattern = "/d/:slug/"\ntarget = {path = "/docs/**"}', "/d/plum-tart/"],
    ["uglyURLs = true", "/docs/deep/my-note.html"],
    ["disablePathToLower = true", "/docs/Deep/My-Note/"],
  ])("follow Hugo's %j", async (config, path) => {
    expect(await paths({ "hugo.toml": config, "content/docs/Deep/My Note.md": dated() })).toEqual([path])
  })

  it("follow Jekyll's collections, source folder and time zone", async () => {
    expect(
      await paths({
        "_config.yml":
          "source: src\ntimezone: Asia/Tokyo\ncollections: {recipes: {output: true, permalink: '/:collection/:path/'}}",
        "src/_posts/2024-03-01-a.md": dated("category: Stone Fruit"),
        "src/_recipes/sweet/Tart.md": post(),
        "src/dated.md": dated("layout: post"),
      }),
    ).toEqual(["/stone fruit/2024/03/02/a.html", "/recipes/sweet/Tart/", "/dated.html"])
  })

  it("follow Eleventy's folders, data and filters, and say when code decides", async () => {
    const { entries, leftOut } = await read(
      folder({
        "eleventy.config.js": "export const config = { dir: { input: 'site' } }",
        "site/blog/a/a.md": post(),
        "site/notes/notes.11tydata.js":
          "export default { permalink: '/n/{{ page.date | date: \"%Y\" }}/{{ page.fileSlug }}/' }",
        "site/notes/b/2024-03-01-index.md": post(),
        "site/c.md": post("topic: Äpfel & Pear's\npermalink: '/{{ topic | slugify }}/index.html'"),
        "site/d/d.11tydata.js": "export default { permalink: ({ id }) => `/x/${id}/` }",
        "site/d/e.md": post(),
      }),
    )
    expect(entries.map(({ path }) => path)).toEqual(["/blog/a/", "/n/2024/b/", "/aepfel-and-pears/", "/d/e/"])
    expect(leftOut).toEqual([expect.stringMatching(/^site\/d\/e.md: .*its old address is not known/)])
  })

  it("follow the page that reads an Astro collection", async () => {
    const { entries } = await read(
      folder({
        "astro.config.mjs": "",
        "src/content.config.ts":
          'const dishes = defineCollection({ loader: glob({ pattern: "**/*.md", base: "./menu" }) })',
        "src/pages/dish/[...slug].astro": 'await getCollection("dishes")',
        "menu/Sweet/Tart 1.0.md": post("serves: 4"),
      }),
    )
    expect(entries).toMatchObject([
      { path: "/dish/sweet/tart-10/", collection: "dishes", fallbackCollection: "pages", custom: { serves: 4 } },
    ])
  })

  it("follow Zola's slugs, and say when it spelled one in another script", async () => {
    const { entries, leftOut } = await read(
      folder({ "config.toml": 'base_url = "x"', "content/Crème Brûlée.md": post(), "content/梅.md": post() }),
    )
    expect(entries.map(({ path }) => path)).toEqual(["/creme-brulee/", "/梅/"])
    expect(leftOut).toEqual([expect.stringMatching(/^content\/梅.md: .*its old address is not known/)])
  })
})

describe("a generator that is not known", () => {
  const site = {
    "next.config.mjs": "",
    "README.md": "# Site",
    "pages/blog/a.mdx": dated("", "![](/a.png)"),
    "app/(site)/b/page.mdx": post(),
    "app/shop/page.tsx": "",
    "public/a.png": "x",
  }

  it("is named, and its usual folders are tried", async () => {
    const { entries, media, leftOut, oldAddresses } = await read(folder(site))
    expect([entries.map(({ path }) => path), media[0].alias]).toEqual([["/blog/a/", "/b/"], "/a.png"])
    expect(leftOut[0]).toMatch(/Next.js.*pages\/ and app\/.*--content and --static/)
    expect(oldAddresses).toContain("/shop/")
  })

  it("is read from the folders that the user names", async () => {
    const files = {
      "package.json": "",
      "web/text/a.md": post("", "![](/a.png)"),
      "web/files/a.png": "x",
      "web/files/ads.txt": "a",
    }
    expect((await read(folder(files))).leftOut[0]).toContain("not the folder of a generator that is known")
    expect(await read(folder(files), { content: "./web/text/", static: "web\\files" })).toMatchObject({
      entries: [{ path: "/a/" }],
      media: [{ location: { path: "site/web/files/a.png" } }],
      rootFiles: { "/ads.txt": "a" },
      leftOut: [],
    })
    await expect(read(folder(files), { content: "text" })).rejects.toThrow("no Markdown files in text")
  })

  it("points to a site that is further in", async () => {
    expect((await read(folder({ "blog/hugo.toml": "", "blog/content/a.md": post() }))).leftOut[0]).toContain(
      "Its folder blog/ has",
    )
  })
})

siteTest("serves Jekyll's feeds, root files and redirects, and reports the rest", function* () {
  const { unanswered } = yield* importSource({
    "_config.yml": "exclude: [notes.txt]\npaginate: 1\njekyll-archives: {enabled: [tags]}",
    "_posts/2024-03-01-a.md": post("tags: plum"),
    "_posts/2024-03-02-b.md": post(),
    "_posts/2024-03-03-c.html": post(),
    "atom.xml": "---\n---\n<feed/>",
    "code.md": post("redirect_to: https://code.example/"),
    "robots.txt": "---\n---\nDisallow: /a",
    "humans.txt": "---\n---\n{{ site.data.team }}",
    ".well-known/security.txt": "Contact: a",
    "notes.txt": "Medlar",
    "keys.json": "{}",
    "files/cv.pdf": "%PDF-1.4",
    "css/site.css": "",
    _redirects: "/was /2024/03/01/a.html 302\n/docs/* https://docs.example/:splat",
  })
  yield* answers({
    "/atom.xml": "301 /feed.xml",
    "/page2": "301 /",
    "/tag/plum": "301 /tags/plum",
    "/code.html": "301 https://code.example/",
    "/.well-known/security.txt": "200",
    "/notes.txt": "404",
    "/keys.json": "404",
    "/files/cv.pdf": expect.stringMatching(/^301 \/media\//),
    "/was": "302 /2024/03/01/a.html",
    "/docs/a": "301 https://docs.example/a",
  })
  expect(yield* page("/robots.txt")).toContain("Disallow: /a")
  expect(unanswered.toSorted()).toEqual(["/2024/03/03/c.html", "/css/site.css", "/humans.txt", "/keys.json"])
})

siteTest("serves the files beside a live page in each of its languages, and no others", function* () {
  const heads = { a: "", b: "draft: true", c: "members: true", d: "build: {publishResources: false}" }
  const bundles = Object.entries(heads).flatMap(([name, head]) => [
    [`content/${name}/index.md`, post(head)],
    [`content/${name}/cv.pdf`, `%PDF-1.4 ${name}`],
  ])
  const { unanswered } = yield* importSource({
    "hugo.yaml": "languages: {en: {}, ja: {}}",
    "content/a/index.ja.md": post(),
    ...Object.fromEntries(bundles),
  })
  const copy = expect.stringMatching(/^301 \/media\//)
  yield* answers({
    "/a/cv.pdf": copy,
    "/ja/a/cv.pdf": copy,
    "/b/cv.pdf": "404",
    "/c/cv.pdf": "404",
    "/d/cv.pdf": "404",
  })
  expect(unanswered).toContain("/c/cv.pdf")
})

describe("themes", () => {
  const site = {
    "hugo.toml": 'theme = ["first", "second"]',
    "static/ads.txt": "own",
    "themes/first/static/ads.txt": "theme's",
    "themes/first/static/favicon.ico": "x",
    "themes/second/static/favicon.ico": "y",
    "themes/second/static/js/menu.js": "",
    "themes/unused/static/logo.png": "x",
    "themes/second/layouts/shortcodes/quince.html": "<div>{{ .Inner }}</div>",
    "themes/first/layouts/shortcodes/sloe.html": "<div>{{ .Inner }}</div>",
    "layouts/shortcodes/sloe.html": "{{ if hugo.IsServer }}{{ .Inner }}{{ end }}",
    "themes/unused/layouts/shortcodes/medlar.html": "<div>{{ .Inner }}</div>",
    ...Object.fromEntries(
      ["quince", "sloe", "medlar"].map((name) => [`content/${name}.md`, post("", `{{< ${name} >}}A.{{< /${name} >}}`)]),
    ),
  }

  it("takes the static files of those in use, after the site's own", async () => {
    const { media, rootFiles, oldAddresses } = await read(folder(site))
    expect(media).toMatchObject([{ alias: "/favicon.ico", location: { path: "site/themes/first/static/favicon.ico" } }])
    expect(rootFiles).toEqual({ "/ads.txt": "own" })
    expect(oldAddresses).toContain("/js/menu.js")
  })

  it("goes by their shortcodes, unless the site has its own", async () => {
    const { entries, leftOut } = await read(folder(site))
    expect(entries.filter(({ isPublic }) => isPublic)).toMatchObject([{ path: "/quince/", body: "A.\n" }])
    expect(leftOut).toContain(
      'content/quince.md: The shortcode "quince" is not known, so only text that it encloses stays: {{< quince >}}',
    )
  })

  it("shows a menu of another name, or says that it does not", async () => {
    const link = '[{name = "A", url = "/a"}]'
    const { furnishings, leftOut } = await read(
      folder({
        "hugo.toml": `[languages.en.menu]\nnavigation = ${link}\nsocial = ${link}\n[languages.fr.menu]\nliens = ${link}`,
        "content/a.md": post(),
      }),
    )
    expect(Object.keys(furnishings).filter((id) => id.startsWith("menu"))).toEqual([
      "menu main",
      "menu social",
      "menu main-fr",
    ])
    expect(leftOut).toEqual(['menu "social": It was imported, but themes show only the menus "main" and "footer".'])
  })
})

it("gives the index of a language's folder that language, and no other page with a short name", async () => {
  const names = [
    "l/fr/index.md",
    "l/fr/a.md",
    "l/de/index.md",
    "l/de/a.md",
    "cv/index.md",
    "it/index.md",
    "x/fr/index.md",
  ]
  const { entries } = await read(
    folder({
      "_config.yml": "title: T",
      ...Object.fromEntries(names.map((name) => [name, post()])),
      "lang/ja/index.md": post("language: ja"),
      "notes/ts/index.md": post("language: ts"),
    }),
  )
  expect(entries.map(({ locale }) => locale ?? "").join()).toBe("fr,fr,de,de,,,,ja,")
  expect(entries.filter(({ translationOf }) => translationOf)).toMatchObject([
    { source: "l/de/index.md", translationOf: entries[0].key },
    { source: "l/de/a.md", translationOf: entries[1].key },
  ])
})

siteTest("leads the listings of a main language that had its own folder to the root", function* () {
  const report = yield* importSource({
    "hugo.toml": 'defaultContentLanguage = "zh"\ndefaultContentLanguageInSubdir = true\n[languages.zh]\n[languages.en]',
    "content/posts/a.md": dated("tags: [plum]\ncategories: [food]"),
    "content/posts/a.en.md": dated("tags: [plum]\ncategories: [food]"),
  })
  expect(report.unanswered).toEqual([])
  yield* answers({
    "/zh/page/2/": "301 /",
    "/zh/tags/": "301 /tags",
    "/zh/tags/plum/": "301 /tags/plum",
    "/zh/tags/plum/page/2/": "301 /tags/plum",
    "/en/tags/plum/": "200",
  })
})

siteTest("holds and reports a file whose status may be about something else", function* () {
  const report = yield* importSource({
    "hugo.toml": "",
    "content/a/x.md": post("status: stable"),
    "content/b.md": post("status: Draft"),
  })
  expect(report.published).toBe(0)
  expect(report.unanswered.toSorted()).toEqual(["/a/", "/a/index.xml", "/a/page/*", "/a/x/"])
  expect(report.documents.map(({ held }) => held !== undefined)).toEqual([true, false])
})

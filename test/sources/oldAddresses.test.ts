import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Hosts } from "../../src/layers/memory/Hosts.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { deadLinks } from "../../src/programs/site/public/deadLinks.ts"
import { onNewSite } from "../support/backup.ts"
import { photo } from "../support/photos.ts"
import { page } from "../support/publishing.ts"
import { admin, siteTest } from "../support/site.ts"
import { answers, importSource, statusAt } from "./importSource.ts"
import { wxr, wxrItem, wxrMeta } from "./read.ts"

const atRoot = (...nodes) => wxr(...nodes).replaceAll("old.example/blog", "old.example")
const category = (id, slug, name, parent = "") =>
  `<wp:category><wp:term_id>${id}</wp:term_id><wp:category_nicename>${slug}</wp:category_nicename><wp:category_parent>${parent}</wp:category_parent><wp:cat_name>${name}</wp:cat_name></wp:category>`
const term = (domain, slug) => `<category domain="${domain}" nicename="${slug}">${slug}</category>`

siteTest("leads WordPress's nested categories, feeds and archives to theirs, and keeps namesakes apart", function* () {
  const source = atRoot(
    category(3, "news-sport", "News", "sport"),
    category(1, "news", "News"),
    category(2, "sport", "Sport"),
    "<wp:tag><wp:tag_slug>spare</wp:tag_slug><wp:tag_name>Spare</wp:tag_name></wp:tag>",
    wxrItem(1, {}, term("category", "news")),
    wxrItem(2, {}, term("category", "news-sport")),
  )
  const report = yield* importSource(source)
  yield* answers({
    "/category/news/": "301 /categories/news",
    "/category/sport/news-sport/": "301 /categories/news-sport",
    "/category/sport/news-sport/page/4/": "301 /categories/news-sport",
    "/category/sport/news-sport/feed/": "301 /categories/news-sport/feed.xml",
    "/?cat=2": "301 /categories/sport",
    "/author/ada/feed/": "301 /authors/ada/feed.xml",
    "/2020/05/": "301 /archive/2020/05",
  })
  expect(yield* page("/categories/news")).not.toContain("Post 2")
  expect(yield* page("/categories/sport")).toContain("Post 2")
  expect((yield* admin("GET", "/terms/categories")).terms).toMatchObject([
    { name: "News" },
    { name: "News (Sport)", parent: "categories/sport" },
    { name: "Sport" },
  ])
  expect((yield* admin("GET", "/terms/tags")).terms).toMatchObject([{ name: "Spare" }])
  expect(report.skipped).toEqual([expect.stringContaining("renamed: News (Sport)")])
  expect(report.unanswered).toEqual(["/tag/spare", "/tag/spare/feed"])
  expect((yield* importSource(source)).skipped).toEqual(report.skipped)
})

siteTest("reports the addresses of what is held, left out or not copied, and none of a draft", function* () {
  const file = "https://old.example/wp-content/uploads/a.jpg"
  const source = atRoot(
    wxrItem(1, { content: `<img src="${file.replace("a.jpg", "a-30x20.jpg")}">` }),
    wxrItem(2, { content: "[restrict]Medlar.[/restrict]" }),
    wxrItem(3, { post_type: "product" }),
    wxrItem(4, { status: "draft" }),
    wxrItem(5, { post_type: "attachment", attachment_url: file }),
  )
  const files = ["/wp-content/uploads/a.jpg", "/post-5/", "/wp-content/uploads/a-30x20.jpg"]
  const documents = ["/post-2/", "/post-3/"]
  expect((yield* importSource(source, { media: false })).unanswered).toEqual([...files, ...documents])
  const picture = yield* Effect.promise(() => photo("jpeg"))
  yield* (yield* Hosts).serve("old.example", () => new Response(picture))
  expect((yield* importSource(source, { create: true })).unanswered).toEqual(["/post-2/"])
})

siteTest("brings Polylang's languages in, each with its listings and its menu", function* () {
  const language = (slug, locale) =>
    `<wp:term><wp:term_taxonomy>language</wp:term_taxonomy><wp:term_slug>${slug}</wp:term_slug><wp:term_description>a:1:{s:6:"locale";s:5:"${locale}";}</wp:term_description></wp:term>`
  const post = (id, link, code, tag) =>
    wxrItem(
      id,
      { link: `https://old.example${link}` },
      term("language", code) + term("post_translations", "pll_1") + term("category", tag),
    )
  const menuItem = (id, menu, target) =>
    wxrItem(
      id,
      { post_type: "nav_menu_item" },
      term("nav_menu", menu) + wxrMeta({ _menu_item_type: "post_type", _menu_item_object_id: target }),
    )
  const report = yield* importSource(
    atRoot(
      "<language>en-US</language>",
      language("de", "de_DE") + language("br", "pt_BR"),
      category(1, "linux", "Linux") + category(2, "linux-br", "Linux"),
      post(1, "/br/um/", "br", "linux-br"),
      post(2, "/eins/", "de", "linux"),
      menuItem(3, "menu-um", 1) + menuItem(4, "menu-eins", 2),
    ),
  )
  expect(report).toMatchObject({ published: 2, skipped: [], unanswered: [] })
  expect(yield* admin("GET", "/settings")).toMatchObject({ language: "de", languages: ["pt-BR"] })
  expect(yield* page("/eins")).toMatch(/<html lang="de"[^]*hreflang="pt-BR"[^]*Post 4/)
  expect(yield* page("/br/um")).toMatch(/<html lang="pt-BR"[^]*Post 3/)
  expect(yield* page("/")).not.toContain("Post 1")
  yield* answers({
    "/br/": "301 /pt-br",
    "/br/feed/": "301 /pt-br/feed.xml",
    "/br/category/linux-br/": "301 /pt-br/categories/linux",
    "/category/linux/": "301 /categories/linux",
  })
})

siteTest("leads Ghost's feeds to theirs, and shows its search-engine fields", function* () {
  const data = {
    posts: [
      {
        id: 1,
        slug: "a",
        title: "A",
        status: "published",
        codeinjection_head: '<meta name="robots" content="noindex">',
      },
    ],
    posts_meta: [{ post_id: 1, meta_title: "Found", meta_description: "Here", og_image: "https://else.example/a.jpg" }],
    tags: [
      { id: 1, name: "C++", slug: "c" },
      { id: 2, name: "c++", slug: "c-2" },
    ],
    posts_tags: [1, 2].map((tag_id) => ({ post_id: 1, tag_id })),
  }
  const picture = yield* Effect.promise(() => photo("jpeg"))
  yield* (yield* Hosts).serve("else.example", () => new Response(picture))
  expect(yield* importSource(JSON.stringify({ data }))).toMatchObject({ media: 1, unanswered: [] })
  yield* answers({
    "/tag/c/rss/": "301 /tags/c-plus-plus/feed.xml",
    "/tag/c-2/page/2/": "301 /tags/c-plus-plus-c-2",
    "/sitemap-posts.xml": "301 /sitemap.xml",
  })
  const html = yield* page("/a")
  for (const part of [
    "<title>Found</title>",
    'content="Here"',
    /og:image" content="[^"]+\/media\/media_/,
    /"robots" content="noindex/,
  ])
    expect(html).toMatch(part)
})

siteTest("checks the addresses of hundreds of posts and tags in as many round trips as those of a few", function* () {
  const tripsFor = (count) =>
    onNewSite(function* () {
      const posts = Array.from({ length: count }, (_, id) => wxrItem(id + 1, {}, term("post_tag", `t${id}`)))
      const { value, calls } = yield* (yield* Seam).record(importSource(atRoot(...posts)))
      expect(value.addresses).toBeGreaterThan(count * 4)
      return calls.filter(({ target }) => target === "database").length
    })
  expect(yield* tripsFor(300)).toBeLessThanOrEqual((yield* tripsFor(3)) + 6)
})

siteTest("joins a post's pages, names the old home page, and stores no canonical that is the post's own", function* () {
  const canonical = (path) => wxrMeta({ _yoast_wpseo_canonical: `https://old.example${path}` })
  const report = yield* importSource(
    atRoot(
      wxrItem(1, { content: "One<!--nextpage-->Two" }, canonical("/post-1/")),
      wxrItem(2, { post_type: "page", link: "https://old.example/" }, canonical("/post-1/")),
    ),
  )
  yield* answers({ "/post-1/2/": "301 /post-1", "/post-1/3/": "404" })
  expect(report.skipped).toEqual([expect.stringMatching(/^page 2.*home page/)])
  const details = yield* Effect.forEach(report.documents, ({ id }) => admin("GET", `/documents/${id}`))
  expect(details.map(({ seo }) => seo?.canonical ?? null)).toEqual([null, "/post-1/"])
})

siteTest("brings root files in, and reports Hugo's indexes of no terms", function* () {
  const report = yield* importSource({
    "hugo.toml": "",
    "content/a.md": "---\ntitle: A\n---\nText.",
    "static/ads.txt": "Ours\n",
  })
  expect([yield* page("/ads.txt"), report.unanswered]).toEqual(["Ours\n", ["/tags/", "/categories/"]])
})

siteTest("leads the later pages of WordPress's and Ghost's home page to it, however short they were", function* () {
  const ghost = JSON.stringify({ data: { posts: [{ id: 1, slug: "a", title: "A", status: "published" }] } })
  for (const source of [atRoot(wxrItem(1)), ghost]) {
    yield* onNewSite(function* () {
      yield* importSource(source)
      yield* answers({ "/page/2/": "301 /" })
    })
  }
})

siteTest("judges each address as a visit does, and hundreds of dead ones in one statement", function* () {
  const post = (head) => `---\ntitle: A\ndate: 2024-03-01\n${head}\n---\nText.`
  yield* importSource({
    "hugo.toml": "[languages.en]\n[languages.ja]",
    "content/posts/a.md": post("tags: [plum]\naliases: [/old, '/?p=1']"),
    "content/posts/a.ja.md": post("tags: [ume]"),
    "content/posts/b.md": post("tags: [medlar]\ndraft: true"),
    "static/ads.txt": "Ours",
    "static/_redirects": "/gone / 410\n/was/* /posts/:splat\n/tags/plum /nowhere\n/ads.txt /nowhere",
  })
  const paths = ["", "/posts", "/posts/a", "/posts/b", "/tags", "/tags/plum", "/tags/ume", "/tags/medlar", "/archive"]
  const links = [
    ...["", "/ja", "/fr"].flatMap((prefix) =>
      paths.flatMap((path) => ["/", "/feed.xml", "/page/1", "/page/2"].map((end) => prefix + path + end)),
    ),
    ..."/old /nowhere?p=1 /?p=1 /gone /was/a /was/b /ads.txt /robots.txt /sitemap.xml /sitemap-9.xml".split(" "),
  ]
  const dead = yield* deadLinks(links, [])
  for (const link of links) {
    let [status, target] = ["301", link]
    while (status.startsWith("3")) [status, target] = (yield* statusAt(target)).split(" ")
    expect(dead.get(link), link).toBe({ 200: undefined, 404: "not-found", 410: "gone" }[status])
  }
  const missing = Array.from({ length: 400 }, (_, index) => `/tag/t${index}`)
  const { value, calls } = yield* (yield* Seam).record(deadLinks(missing, []))
  expect([value.size, calls.length]).toEqual([400, 1])
})

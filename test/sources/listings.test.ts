/** The listings that generators make, with their later pages and feeds. */
import { expect } from "@effect/vitest"
import { siteTest } from "../support/site.ts"
import { answers, importSource } from "./importSource.ts"

const file = (head = "", body = "Text.") => `---\ntitle: Plum\n${head}\n---\n${body}`
const posts = (count, name, head = "") =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [name.replace("#", index), file(`date: 2024-03-01\n${head}`)]),
  )

siteTest("leads the later pages of each of Hugo's listings to its first, or reports them", function* () {
  const { unanswered } = yield* importSource({
    "hugo.toml": '[taxonomies]\ntag = "tags"\nauthor = "author"\nyear = "years"',
    ...posts(11, "content/posts/#.md", "tags: [plum, node.js]\nauthor: Ada\nYears: [2017]"),
    "content/docs/a.md": file(),
    "content/help/_index.md": file(),
    "content/help/a.md": file(),
  })
  yield* answers({
    "/page/2/": "200",
    "/page/3/": "301 /",
    "/docs/page/1/": "301 /docs/a",
    "/help/page/1/": "301 /help",
    "/tags/page/2/": "301 /tags",
    "/tags/plum/page/3/": "301 /tags/plum",
    "/tags/node.js/page/3/": expect.stringMatching(/^301 \/tags\/node/),
    "/author/": "301 /authors",
    "/author/ada/page/1/": "301 /authors/ada",
  })
  expect(unanswered.toSorted()).toEqual([
    "/years/",
    "/years/2017/",
    "/years/2017/index.xml",
    "/years/2017/page/*",
    "/years/page/*",
  ])
})

siteTest("follows Hugo's own word for a page, in each language", function* () {
  const { unanswered } = yield* importSource({
    "hugo.yaml":
      "paginatePath: p\npermalinks: {taxonomy: {tags: /topics}}\nlanguages: {en: {}, de: {pagination: {path: blatt}}}",
    ...posts(1, "content/posts/#.md", "tags: [plum]\ncategories: [food]"),
    ...posts(1, "content/posts/#.de.md", "tags: [plum]\ncategories: [food]"),
  })
  yield* answers({
    "/p/1/": "301 /",
    "/posts/p/2/": "301 /",
    "/topics/p/2/": "301 /tags",
    "/de/blatt/2/": "301 /de",
    "/de/tags/plum/blatt/2/": "301 /de/tags/plum",
  })
  expect(unanswered).toEqual([])
})

siteTest("follows the pages and feeds that Zola's sections and taxonomies ask for", function* () {
  const { unanswered } = yield* importSource({
    "config.toml":
      'base_url = "x"\ntaxonomy_root = "by"\ntaxonomies = [{name = "tags", paginate_by = 2, paginate_path = ""}]',
    "content/_index.md": file("paginate_by: 1", ""),
    "content/blog/_index.md": file("paginate_by: 1\npaginate_path: seite", ""),
    "content/docs/_index.md": file("paginate_by: 1\ngenerate_feeds: true"),
    "content/docs/a.md": file(),
    ...posts(3, "content/blog/p#.md", "taxonomies: {tags: [plum]}"),
  })
  yield* answers({
    "/page/3/": "301 /",
    "/blog/seite/1/": "301 /",
    "/docs/page/1/": "301 /docs",
    "/docs/atom.xml": "301 /feed.xml",
    "/by/tags/": "301 /tags",
    "/by/tags/plum/1/": "301 /tags/plum",
    "/by/tags/plum/2/": "301 /tags/plum",
    "/by/tags/plum/3/": "404",
  })
  expect(unanswered).toEqual([])
})

siteTest("counts the posts that do not come in among Jekyll's pages, and follows its archives and feeds", function* () {
  yield* importSource({
    "_config.yml": `paginate: 1
paginate_path: /blog/:num/
timezone: Asia/Tokyo
jekyll-archives: {enabled: all, permalinks: {year: '/years/:year/'}}
feed: {tags: true, collections: [notes]}`,
    "_posts/2024-03-01-a.md": file("tags: plum"),
    "_posts/2024-03-02-b.md": file("members: true"),
    "_posts/2024-03-03-c.html": file(),
  })
  yield* answers({
    "/blog/3/": "301 /",
    "/blog/4/": "404",
    "/years/2024/": "301 /archive",
    "/2024/03/": "301 /archive/2024/03",
    "/2024/03/01/": "301 /archive/2024/03",
    "/feed/by_tag/plum.xml": "301 /tags/plum/feed.xml",
    "/feed/notes.xml": "301 /feed.xml",
  })
})

siteTest("follows jekyll-paginate-v2 and its pages for tags", function* () {
  yield* importSource({
    "_config.yml": "pagination: {enabled: true, per_page: 2}\nautopages: {enabled: true}",
    "blog/index.html": file("pagination: {enabled: true, permalink: '/older/:num/'}"),
    ...posts(3, "_posts/2024-03-01-p#.md", "tags: plum"),
  })
  yield* answers({ "/blog/older/2/": "301 /", "/tag/plum/": "301 /tags/plum", "/tag/plum/page2/": "301 /tags/plum" })
})

siteTest("follows the pages of an Eleventy template", function* () {
  yield* importSource({
    "eleventy.config.js": "",
    "blog.njk": file("pagination: {data: collections.posts, size: 2}"),
    ...posts(3, "posts/p#.md"),
  })
  yield* answers({ "/blog/1/": "301 /" })
})

siteTest("reports a redirect_to that no redirect here may have", function* () {
  const { unanswered } = yield* importSource({
    "_config.yml": "",
    "a.md": file('redirect_to: "javascript:go()"'),
    "b.md": file(),
  })
  yield* answers({ "/a.html": "404" })
  expect(unanswered).toEqual(["/a.html"])
})

import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { bytesOf, needsRealContent, read, realContent } from "./read.ts"

const post = (slug, values = {}) => ({
  id: slug,
  slug,
  title: slug,
  html: "<p>Text.</p>",
  status: "published",
  published_at: "2021-03-16T23:30:00.000Z",
  ...values,
})
const readData = (data, options?) =>
  read(bytesOf(`${JSON.stringify({ db: [{ meta: {}, data }] }, null, 1)}\r\n`, 53), options)

it("joins tags and authors in their order, and keeps the menu", async () => {
  const { entries, furnishings, leftOut } = await readData({
    posts: [post("ε"), post("about", { type: "page", author_id: 1 })],
    users: [{ id: 1, name: "Ada", slug: "ada" }],
    tags: [
      { id: 1, name: "B" },
      { id: 2, name: "A" },
      { id: 3, name: "#hidden" },
    ],
    posts_tags: [1, 2, 3].map((tag_id) => ({ post_id: "ε", tag_id, sort_order: -tag_id })),
    members: [{}, {}],
    settings: [{ key: "navigation", value: '[{"label":"About","url":"__GHOST_URL__/about/"}]' }],
  })
  expect(entries).toMatchObject([
    { collection: "posts", path: "/ε/", body: "Text.\n", terms: [{ name: "A" }, { name: "B" }] },
    { collection: "pages", terms: [{ name: "Ada", aliases: ["/author/ada/"] }] },
  ])
  expect(furnishings["menu main"].items).toEqual([{ label: "About", url: "/about/" }])
  expect(leftOut.join("\n")).toMatch(/#hidden.*\nmembers \(2 rows\)/)
})

it("withholds drafts, emails, posts for members and all of a private site", async () => {
  const posts = [{}, { status: "scheduled" }, { status: "draft" }, { status: "sent" }, { visibility: "paid" }].map(
    (values, id) => post(`p${id}`, values),
  )
  const flags = async (settings) => (await readData({ posts, settings })).entries.map((entry) => entry.isPublic)
  expect(await flags([])).toEqual([true, true, false, false, false])
  expect(await flags([{ key: "is_private", value: "true" }])).not.toContain(true)
})

it("follows the dated addresses of 1.x, in the site's zone", async () => {
  const settings = [
    { key: "permalinks", value: "/:year/:month/:day/:slug/" },
    { key: "active_timezone", value: "Asia/Tokyo" },
  ]
  const { entries } = await readData({ posts: [post("a"), post("b", { page: 1 })], settings })
  expect(entries.map(({ path }) => path)).toEqual(["/2021/03/17/a/", "/b/"])
})

it("copies files once it knows where the site is", async () => {
  const posts = [
    post("a", {
      html: '<p><a href="__GHOST_URL__/b/">b</a><img src="__GHOST_URL__/content/images/size/w600/c.png"></p>',
    }),
  ]
  const without = await readData({ posts })
  expect(without.entries[0].body).toBe("[b](/b/)![](/content/images/size/w600/c.png)\n")
  expect(without.leftOut[0]).toContain("--from")
  expect(without.oldAddresses).toEqual(["/content/images/size/w600/c.png"])
  const { media } = await readData({ posts }, { from: "https://old.example" })
  expect(media).toMatchObject([{ location: { url: "https://old.example/content/images/c.png" } }])
})

it("names what is wrong with a file", async () => {
  await expect(read(bytesOf('{"db":[{"data":{"posts":[{}'))).rejects.toThrow("cut short")
  await expect(read(bytesOf('{"name":"x"}'))).rejects.toThrow("not from Ghost")
  await expect(read(bytesOf('{\r\n\r\n"db": oops}', 3))).rejects.toThrow(/cannot be read: line 3: Unexpected "o"$/)
  await expect(read(bytesOf('{"data":{"posts":[\n{},\n{}\n{}]}}'))).rejects.toThrow("line 4, after row 2 of posts")
  await expect(readData({ posts: [post("a")], tags: [{ name: [] }] })).rejects.toThrow("Row 1 of tags")
  const huge = JSON.stringify({ data: { posts: [post("a", { html: "x".repeat(18 * 2 ** 20) })] } })
  await expect(read(bytesOf(huge, 2 ** 20))).rejects.toThrow("The export holds a row of more than 16 MiB")
})

it.for([
  ["1.x", 8, 7],
  ["5.x", 7, 7],
])("reads a real export of %s", async ([version, all, published], context) => {
  needsRealContent(context)
  const { entries } = await read(bytesOf(readFileSync(`${realContent}/ghost/ghost-${version}.json`)))
  expect([entries.length, entries.filter((entry) => entry.isPublic).length]).toEqual([all, published])
  expect(JSON.stringify(entries)).not.toContain("__GHOST_URL__")
})

it("holds a post whose date is no time, reports a row that is no post, and goes on", async () => {
  const dates = [1.5, 1e308, "0000-00-00T00:00:00.000Z", "0000-00-00 00:00:00"]
  const { entries, leftOut } = await readData({
    posts: [...dates.map((published_at, id) => post(`p${id}`, { published_at })), { title: [] }, post("sound")],
  })
  expect(entries.map(({ isPublic, held }) => held ?? isPublic)).toEqual([
    ...Array(4).fill("Its date could not be read."),
    true,
  ])
  expect(leftOut[0]).toContain("1.5 is not a time in milliseconds")
  expect(leftOut.at(-1)).toMatch(/^row 5 of posts: It was left out/)
})

it("reads search-engine fields from the post, its meta row and injected code", async () => {
  const hiding = "<META content='NOINDEX, follow' name=robots>"
  const posts = [
    post("a", { canonical_url: "__GHOST_URL__/b/", codeinjection_head: hiding }),
    post("b", {
      meta_title: "As in 2.x",
      codeinjection_head: `<!-- ${hiding} --><link rel="canonical" href="https://else.example/b">`,
    }),
  ]
  const posts_meta = [
    { post_id: "a", meta_title: "T", meta_description: "D", og_image: "https://else.example/a.png", og_title: "Other" },
    { post_id: "b", meta_title: null },
  ]
  const { entries, leftOut } = await readData({ posts, posts_meta })
  expect(entries.map(({ seo }) => seo)).toEqual([
    { title: "T", description: "D", canonical: "/b/", image: "https://else.example/a.png", noindex: true },
    { title: "As in 2.x", canonical: "https://else.example/b", noindex: false },
  ])
  expect(leftOut.join("\n")).toContain("left out: og_title")
  const hidden = await readData({ posts, settings: [{ key: "codeinjection_head", value: hiding }] })
  expect(hidden.entries.map(({ seo }) => seo.noindex)).toEqual([true, true])
})

it("reads the names that settings and covers had before 1.0", async () => {
  const settings = Object.entries({ isPrivate: "true", activeTimezone: "Europe/Kyiv", defaultLang: "en_US" })
  const { entries, furnishings } = await readData({
    posts: [post("a", { image: "https://else.example/a.png" })],
    settings: settings.map(([key, value]) => ({ key, value })),
  })
  expect(entries).toMatchObject([{ held: "The site was private.", image: "https://else.example/a.png" }])
  expect(furnishings).toMatchObject({
    "setting timeZone": { value: "Europe/Kyiv" },
    "setting language": { value: "en-US" },
  })
})

it("keeps headings' ids, and the title as the one first-level heading", async () => {
  const html = `<h1 id="a">a</h1><h2 id="its-us">It's us</h2><h2 id="usgdp">U.S. GDP</h2><h2 id="l%C3%A9t%C3%A9-1">L'été</h2><h2 id="b" class="c">B</h2><h2 id="_x_">X</h2>`
  expect((await readData({ posts: [post("a", { html })] })).entries[0].body.split("\n\n")).toEqual([
    "## It's us",
    "## U.S. GDP {#usgdp}",
    "## L'été {#lété-1}",
    '<h2 id="b" class="c">B</h2>',
    '<h2 id="_x_">X</h2>\n',
  ])
})

it.each([null, "Mars/Olympus"])("dates addresses in UTC if the time zone is %j", async (value) => {
  const data = {
    posts: [{ id: 1, slug: "a", title: "A", status: "published", published_at: "2016-05-06T23:00:00.000Z" }],
    settings: [
      { key: "permalinks", value: "/:year/:month/:day/:slug/" },
      { key: "activeTimezone", value },
    ],
  }
  expect((await read(bytesOf(JSON.stringify({ data })))).entries).toMatchObject([{ path: "/2016/05/06/a/" }])
})

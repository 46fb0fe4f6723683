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
  const { media } = await readData({ posts }, { from: "https://old.example" })
  expect(media).toMatchObject([{ location: { url: "https://old.example/content/images/c.png" } }])
})

it("names what is wrong with a file", async () => {
  await expect(read(bytesOf('{"db":[{"data":{"posts":[{}'))).rejects.toThrow("cut short")
  await expect(read(bytesOf('{"name":"x"}'))).rejects.toThrow("not from Ghost")
  await expect(read(bytesOf('{"db": oops}'))).rejects.toThrow("cannot be read")
  await expect(readData({ posts: [post("a"), { title: [] }] })).rejects.toThrow("Row 2 of posts")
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

it("names a numeric date that is no time", async () => {
  for (const date of [1.5, 1e308]) {
    await expect(readData({ posts: [post("a", { published_at: date })] })).rejects.toThrow(
      "is not a time in milliseconds",
    )
  }
})

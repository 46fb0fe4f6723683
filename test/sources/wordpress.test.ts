import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { bytesOf, folder, needsRealContent, now, read, realContent, wxr, wxrItem, wxrMeta } from "./read.ts"

const readXml = (...nodes) => read(bytesOf(wxr(...nodes), 61))
const bodyOf = async (content, ...nodes) => (await readXml(wxrItem(1, { content }), ...nodes)).entries[0].body
const uploads = "https://old.example/blog/wp-content/uploads"
const attachment = (id, name, values = {}) =>
  wxrItem(
    id,
    { post_type: "attachment", attachment_url: `${uploads}/${name}`, ...values },
    wxrMeta({ _wp_attachment_image_alt: "Plum" }),
  )

it("keeps dates, authors, terms, hierarchy and old addresses", async () => {
  const { entries, furnishings } = await readXml(
    "<wp:author><wp:author_login>ada</wp:author_login><wp:author_display_name>Ada L</wp:author_display_name></wp:author>",
    wxrItem(2, {
      post_type: "page",
      post_parent: 3,
      title: "<![CDATA[A <b>b</b> &amp; c]]>",
      link: "https://old.example/blog/p/%ce%b5/",
    }),
    wxrItem(
      3,
      { post_type: "page" },
      `<category domain="category" nicename="food">Food</category>${wxrMeta({ _wp_old_slug: "older" })}`,
    ),
  )
  expect(furnishings["setting title"]).toEqual({ value: "Larder & Loft" })
  expect(entries[0]).toMatchObject({
    title: "A b & c",
    path: "/p/ε/",
    parent: entries[1].key,
    date: Date.UTC(2020, 4, 6, 7, 8, 9),
  })
  expect(entries[1]).toMatchObject({
    aliases: ["/?page_id=3", "/blog/post-3/", "/older/"],
    terms: [
      { kind: "categories", name: "Food", aliases: ["/category/food/"] },
      { kind: "authors", name: "Ada L" },
    ],
  })
})

it("withholds whatever a stranger could not read, and reports what it leaves", async () => {
  const { entries, leftOut } = await readXml(
    ...["publish", "future", "draft", "pending", "private", "trash"].map((status, id) => wxrItem(id, { status })),
    wxrItem(7, { post_password: "x", content: "[contact-form id=1] [sic]" }, "<wp:comment></wp:comment>"),
    wxrItem(8, { post_type: "product" }),
  )
  expect(entries.map((entry) => entry.isPublic)).toEqual([true, true, false, false, false, false])
  expect(leftOut.join("\n")).toMatch(
    /pending.*\n.*private.*\n.*trash.*\n.*password.*\n.*\[contact-form\].*\n.*1 comment.*\nproduct 8/,
  )
})

it("dates a draft by its local time, and gives it no address", async () => {
  const values = {
    status: "draft",
    post_date_gmt: "0000-00-00 00:00:00",
    post_date: "2020-01-02 03:00:00",
    link: "https://old.example/blog/?p=1",
  }
  expect((await readXml(wxrItem(1, values))).entries[0]).toMatchObject({
    date: Date.UTC(2020, 0, 2, 3),
    path: undefined,
  })
})

it("makes classic paragraphs, captions and galleries", async () => {
  expect(
    await bodyOf("One *a*\r\ntwo\r\n\r\n<blockquote>Q\n\nR</blockquote>\n<pre>a\n\n  [gallery]</pre>[[gallery]]"),
  ).toBe("One \\*a\\*<br>two\n\n> Q\n>\n> R\n\n```\na\n\n  [gallery]\n```\n\n\\[gallery\\]\n")
  expect(await bodyOf('[caption align="alignleft"]<img src="//x.example/a.png" /> A <i>cap</i>[/caption]\nAfter')).toBe(
    '<figure class="wp-caption alignleft"><img src="//x.example/a.png"><figcaption>A <i>cap</i></figcaption></figure>\n\nAfter\n',
  )
  expect(await bodyOf("[gallery]", attachment(9, "a.jpg", { post_parent: 1 }), attachment(10, "b.jpg"))).toBe(
    `<figure class="gallery gallery-columns-3"><figure class="gallery-item"><img src="${uploads}/a.jpg" alt="Plum"></figure></figure>\n`,
  )
})

it("shows a film whose address has a line to itself", async () => {
  expect(await bodyOf("See:\n\nhttps://youtu.be/abc\n\n<b>Good</b>")).toMatch(
    /^See:\n\n<iframe src="[^"]+embed\/abc".*\n\n\*\*Good/,
  )
})

it("leads every size of a picture to one file, and links inside the site to their paths", async () => {
  const content = `<img src="${uploads}/a-300x200.jpg?w=1"> <a href="http://old.example/blog/?p=2">b</a> <img src="https://else.example/c.png">`
  const xml = wxr(wxrItem(1, { content }, wxrMeta({ _thumbnail_id: 9 })), wxrItem(2), attachment(9, "a.jpg"))
  const { entries, media } = await read(bytesOf(xml), { from: "https://moved.example/" })
  expect(entries[0].body).toContain("[b](/post-2/)")
  expect(Object.keys(entries[0].files)).toEqual([`${uploads}/a-300x200.jpg?w=1`, entries[0].image])
  expect(new Set(media.map(({ location }) => location.url))).toEqual(
    new Set(["https://moved.example/wp-content/uploads/a.jpg"]),
  )
})

it("builds menus in order, with their levels", async () => {
  const link = (id, menu_order, meta) =>
    wxrItem(
      id,
      { post_type: "nav_menu_item", title: "", menu_order },
      `<category domain="nav_menu" nicename="top">Top</category>${wxrMeta(meta)}`,
    )
  const { furnishings, leftOut } = await readXml(
    link(11, 2, {
      _menu_item_type: "custom",
      _menu_item_url: "https://else.example/",
      _menu_item_menu_item_parent: 10,
    }),
    link(10, 1, { _menu_item_type: "post_type", _menu_item_object_id: 1 }),
    link(12, 3, { _menu_item_type: "post_type", _menu_item_object_id: 2 }),
    wxrItem(2, { status: "draft" }),
    wxrItem(1),
  )
  expect(furnishings["menu main"].items).toEqual([
    { label: "Post 1", url: "/post-1/" },
    { label: "https://else.example/", url: "https://else.example/", depth: 1 },
  ])
  expect(leftOut).toEqual(['menu "top": Item 12 leads to something that is not published or not in the export.'])
})

it("reads WXR 1.0, control characters, and the zip that WordPress.com gives", async () => {
  const old = wxr(wxrItem(1, { content: "a\u0007b" }, "<category><![CDATA[Food]]></category>")).replaceAll("1.2", "1.0")
  expect((await read(bytesOf(`\uFEFF\n${old}`))).entries[0].terms).toMatchObject([{ name: "Food" }, { name: "ada" }])
  expect((await read(folder({ "0.xml": old, "1.xml": wxr(wxrItem(2)) }))).entries).toHaveLength(2)
})

it("refuses an item that is too large to hold in memory", async () => {
  const huge = wxr(wxrItem(1, { content: "x".repeat(18 * 2 ** 20) }))
  await expect(read(bytesOf(huge, 2 ** 20))).rejects.toThrow("The export holds an item of more than 16 MiB")
})

it("refuses an export that is cut short, a feed, and a date it cannot read", async () => {
  await expect(read(bytesOf(wxr(wxrItem(1)).slice(0, -20)))).rejects.toThrow("cut short")
  await expect(read(bytesOf("<rss><channel><item/></channel></rss>"))).rejects.toThrow("not a WordPress export")
  await expect(readXml(wxrItem(1, { post_date_gmt: "01/02/2020" }))).rejects.toThrow(
    'post 1 "Post 1": wp:post_date_gmt',
  )
})

it.for<[string, object]>([
  ["wp-theme-test/themeunittestdata.wordpress.xml", { posts: 58, pages: 21, children: 13, files: 37 }],
  ["wptest/wptest.xml", { posts: 37, pages: 15, children: 6, files: 44 }],
])("reads %s", async ([file, counts], context) => {
  needsRealContent(context)
  const { entries, media } = await read(bytesOf(readFileSync(`${realContent}/${file}`)))
  const count = (test) => entries.filter(test).length
  expect({
    posts: count((entry) => entry.collection === "posts"),
    pages: count((entry) => entry.collection === "pages"),
    children: count((entry) => entry.parent),
    files: new Set(media.map(({ key }) => key)).size,
  }).toEqual(counts)
  expect([count((entry) => !entry.isPublic), count((entry) => entry.date > now)]).toEqual([2, 1])
})

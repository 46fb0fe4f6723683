import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { Commits } from "../../src/services/site/Commits.ts"
import { created } from "../../src/services/site/model/Entity.ts"
import { act, manyPosts, publishPost, settled, uploadPhoto } from "../support/publishing.ts"
import { admin, createPost, origin, send, siteTest } from "../support/site.ts"

/** Each reply, with the number of calls to storage that it took. */
const pages = Effect.gen(function* () {
  yield* settled
  const replies = []
  for (let next; next !== null; next = replies.at(-1).next) {
    const request = admin("GET", `/broken-links${next ? `?after=${encodeURIComponent(next)}` : ""}`)
    const { calls } = yield* (yield* Seam).record(Effect.map(request, (reply) => replies.push(reply)))
    replies.at(-1).calls = calls.length
  }
  return replies
})
const broken = Effect.map(pages, (replies) => replies.flatMap(({ links }) => links))
const linking = (...links) => ({ fields: { body: links.map((link) => `[a](${link})`).join("\n\n") } })
const redirect = (from, to, status) => admin("PUT", "/redirects", { from, to, status })

siteTest("links that answer in any way are not reported", function* () {
  const { url } = yield* publishPost("Café", { tags: ["jam"] })
  const photo = yield* uploadPhoto()
  yield* redirect("/old", url)
  yield* redirect("/blog/*", "/posts/:splat")
  yield* redirect("/?p=1", "/old")
  yield* redirect("/shop", "https://shop.example")
  const links = [
    url,
    `${origin}${encodeURI(url)}/?a=1#b`,
    "café",
    "../tags/jam",
    "/",
    "/feed.xml",
    "/tags/jam/feed.xml",
    "/archive",
    "/search?q=a",
    "/sitemap.xml",
    "/old",
    "/blog/café",
    "/?p=1",
    "/shop",
    photo.url,
  ]
  yield* publishPost("Links", linking(...links, "#top", "mailto:a@example.org", "https://b.example/x", "//b.example/x"))
  yield* publishPost("Code", { fields: { body: "`[a](/x)`\n\n    [a](/y)\n\n[unused]: /z" } })
  yield* createPost("Draft", linking("/nothing"))
  const replies = yield* pages
  expect(replies.flatMap((reply) => reply.links)).toEqual([])
  expect(replies.map(({ checked }) => checked)).toEqual([0, links.length, 0, 2])
})

siteTest("a term's text is read in each language, from its address there", function* () {
  yield* admin("PATCH", "/settings", { languages: ["fr"] })
  yield* publishPost("Tart", { tags: ["jam", "pies"] })
  yield* admin("PATCH", "/terms/tags/jam", { body: "[a](pies)", translations: { fr: { body: "[a](pies)" } } })
  expect(yield* broken).toMatchObject([{ type: "term", id: "tags/jam", part: "fr", link: "pies" }])
})

siteTest("each broken link is reported with its cause and its place", function* () {
  const fields = [
    { name: "title", type: "text" },
    { name: "more", type: "url" },
    { name: "intro", type: "html" },
    { name: "parts", type: "blocks" },
    { name: "notes", type: "markdown", private: true },
  ]
  yield* admin("POST", "/collections", { id: "recipes", fields })
  const withdrawn = yield* publishPost("Withdrawn")
  yield* redirect("/alias", withdrawn.url)
  yield* act(withdrawn.id, "unpublish")
  yield* redirect("/shop", null, 410)
  yield* redirect("/blog/*", "/posts/:splat")
  const loop = [created("redirect", "/x", { url: "/y" }), created("redirect", "/y", { url: "/x" })]
  yield* (yield* Commits).commit({ actor: "admin", action: "import", changes: loop })
  yield* admin("PUT", "/menus/main", {
    items: [
      { label: "Shop", url: "/shop" },
      { label: "Home", url: "/" },
    ],
  })
  const missingFile = `/media/media_${"0".repeat(26)}/a.png`
  yield* publishPost("Post", {
    tags: ["jam"],
    fields: { body: `[a](/blog/none) ![](${missingFile}) ${origin}/bare [b](near)` },
  })
  yield* admin("PATCH", "/terms/tags/jam", { body: "[a](/100%)" })
  yield* publishPost("Tart", {
    collection: "recipes",
    fields: {
      more: withdrawn.url,
      intro: '<a href="/a?b=1&amp;c=2">a</a>',
      parts: [
        { type: "markdown", data: { text: "[a](/x)" } },
        { type: "button", data: { url: "/buy", label: "Buy" } },
      ],
      notes: "[a](/private)",
    },
  })
  expect(
    (yield* broken)
      .map(({ type, title, part, link, problem }) => `${type} ${title} ${part}: ${link} ${problem}`)
      .toSorted(),
  ).toEqual([
    "document Post body: /blog/none not-found",
    `document Post body: ${missingFile} not-found`,
    `document Post body: ${origin}/bare not-found`,
    "document Post body: near not-found",
    "document Tart intro: /a?b=1&c=2 not-found",
    "document Tart more: /posts/withdrawn not-found",
    "document Tart parts: /buy not-found",
    "document Tart parts: /x loop",
    "menu main Shop: /shop gone",
    "redirect /alias null: /posts/withdrawn not-found",
    "redirect /x null: /y loop",
    "redirect /y null: /x loop",
    "term jam null: /100%25 not-found",
  ])
})

siteTest(
  "a request does bounded work, however many documents and links there are, and none is lost or repeated",
  function* () {
    yield* manyPosts(1200)
    const links = Array.from({ length: 2500 }, (_, n) =>
      n % 2 ? `/none/${n}` : `/posts/p${1 + ((n / 2) % 1200)}?n=${n}`,
    )
    yield* publishPost("Index", linking(...links))
    const replies = yield* pages
    expect(replies.flatMap((reply) => reply.links.map(({ link }) => link))).toEqual(links.filter((_, n) => n % 2))
    expect(Math.max(...replies.map(({ checked }) => checked))).toBe(1000)
    expect(Math.max(...replies.map(({ calls }) => calls))).toBeLessThan(16)
  },
  120_000,
)

siteTest(
  "long documents are read a few at a time",
  function* () {
    for (const n of [1, 2, 3])
      yield* publishPost(`Long ${n}`, { fields: { body: `[a](/none/${n})\n\n${"word ".repeat(170_000)}` } })
    expect((yield* pages).map(({ links }) => links.length)).toEqual([0, 2, 1, 0, 0])
    expect((yield* send("GET", "/broken-links?after=nonsense")).status).toBe(400)
  },
  120_000,
)

import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { addFile, backUp, days, edit, onNewSite, query, restore, run } from "../support/backup.ts"
import { join } from "../support/people.ts"
import { act, page, publishPost, uploadPhoto } from "../support/publishing.ts"
import { admin, adminToken, createPost, origin, send, siteTest, visit } from "../support/site.ts"

const statusOf = (url, headers) => Effect.map(visit(url, { headers }), ({ status }) => status)
const tokenWith = (...permissions) =>
  Effect.map(admin("POST", "/tokens", { name: "Script", permissions }), ({ token }) => token)

describe("visitors get a file", () => {
  siteTest("until a draft uses it, and then only while that is live", function* () {
    const { id: image, url } = yield* uploadPhoto()
    const everySize = Effect.forEach([url, `${url}?w=320`], (link) => statusOf(link))
    expect(yield* everySize).toEqual([200, 200])
    const { id } = yield* createPost("Launch", { fields: { image } })
    expect(yield* everySize).toEqual([404, 404])
    expect((yield* visit(url)).headers.get("cache-control")).toBe("private, no-store")
    yield* act(id, "publish")
    expect(yield* everySize).toEqual([200, 200])
    expect((yield* visit(url)).headers.get("cache-tag").split(",")).toContain(`document:${id}`)
    yield* edit(id, { image: null })
    expect(yield* everySize).toEqual([200, 200])
    yield* act(id, "unpublish")
    expect(yield* everySize).toEqual([404, 404])
    expect(yield* statusOf(url, { "if-none-match": `"${image}"` })).toBe(404)
    expect((yield* admin("GET", `/media/${image}/uses`)).public).toBe(false)
  })

  siteTest("while another live document or a menu uses it, or it is marked as shared", function* () {
    const { id, url } = yield* addFile("prices.txt", "Tarts: 3")
    const fields = { body: `[Prices](${url})` }
    const [first, second] = [yield* publishPost("One", { fields }), yield* publishPost("Two", { fields })]
    yield* act(second.id, "unpublish")
    expect(yield* statusOf(url)).toBe(200)
    yield* act(first.id, "unpublish")
    yield* admin("PUT", "/menus/main", { items: [{ label: "Prices", url }] })
    expect(yield* statusOf(url)).toBe(200)
    yield* admin("DELETE", "/menus/main")
    expect(yield* statusOf(url)).toBe(404)
    yield* admin("PATCH", `/media/${id}`, { shared: true })
    expect(yield* statusOf(url)).toBe(200)
  })

  siteTest("never again by itself once its document is erased, not even from a backup", function* () {
    const { url } = yield* addFile("plan.txt", "Secret")
    const { id } = yield* publishPost("Plan", { fields: { body: `[Plan](${url})` } })
    for (const rest of ["", "/versions"]) yield* admin("DELETE", `/documents/${id}${rest}`)
    expect(yield* query("SELECT * FROM content_uses")).toEqual([])
    yield* days(40)
    yield* run("/prune")
    expect(yield* statusOf(url)).toBe(404)
    const archive = yield* backUp
    yield* onNewSite(function* () {
      yield* restore(archive)
      expect([yield* statusOf(url), yield* statusOf(url, { authorization: `Bearer ${adminToken}` })]).toEqual([
        404, 200,
      ])
    })
  })
})

describe("a file that only a draft uses", () => {
  siteTest("is served, and never cached, to those who may read drafts", function* () {
    const { id: image, url } = yield* uploadPhoto()
    yield* createPost("Launch", { fields: { image } })
    const { ask } = yield* join("Ada", "author")
    const seen = yield* visit(`${url}?w=320`, { headers: { cookie: ask.cookie, "sec-fetch-dest": "image" } })
    expect([seen.status, seen.headers.get("cache-control")]).toEqual([200, "private, no-store"])
    expect(seen.headers.get("cloudflare-cdn-cache-control")).toBeNull()
    const tokens = [yield* tokenWith("read"), yield* tokenWith("backup"), "wrong"]
    expect(yield* Effect.forEach(tokens, (token) => statusOf(url, { authorization: `Bearer ${token}` }))).toEqual([
      200, 404, 404,
    ])
  })

  siteTest("is served to a preview link that shows it, while the link works", function* () {
    const [photo, notes, other] = [
      yield* uploadPhoto(),
      yield* addFile("cook's.txt", "a"),
      yield* addFile("b.txt", "b"),
    ]
    const body = `![A](${photo.url}) [Notes](${origin}${notes.url}) [Theirs](https://other.example${notes.url})`
    const { id } = yield* createPost("Launch", { fields: { body } })
    yield* createPost("Other", { fields: { body: other.url } })
    const html = yield* page((yield* admin("POST", `/documents/${id}/preview-links`)).url)
    const links = html.match(/(?<=[" ])\/media\/[^" ]+/g).map((link) => link.replaceAll("&amp;", "&"))
    const statuses = Effect.map(
      Effect.forEach(links, (link) => statusOf(link)),
      (all) => [...new Set(all)],
    )
    expect([photo.id, notes.id, "w=320"].filter((part) => !links.some((link) => link.includes(part)))).toEqual([])
    expect(yield* statuses).toEqual([200])
    expect(html).toContain(`"https://other.example${notes.url}"`)
    expect(yield* statusOf(`${other.url}?${/preview=\w+/.exec(html)[0]}`)).toBe(404)
    yield* admin("DELETE", `/documents/${id}/preview-links`)
    expect(yield* statuses).toEqual([404])
  })
})

siteTest("a token without publish cannot change what visitors see of a file", function* () {
  const token = yield* tokenWith("read", "write", "others")
  const { id: image } = yield* uploadPhoto("Before")
  const patch = (body) => Effect.map(send("PATCH", `/media/${image}`, body, token), ({ status }) => status)
  const post = yield* createPost("Tart", { fields: { image } })
  expect([yield* patch({ alt: "Drafted" }), yield* patch({ shared: true })]).toEqual([200, 403])
  yield* act(post.id, "schedule", { at: "2030-01-01T00:00Z" })
  expect(yield* patch({ alt: "Defaced" })).toBe(403)
  yield* act(post.id, "publish")
  expect([yield* patch({ alt: "Defaced" }), yield* patch({ name: "defaced.jpg" })]).toEqual([403, 403])
  expect(yield* page(post.url)).toContain('alt="Drafted"')

  const logo = yield* addFile("logo.txt", "Logo")
  yield* admin("PATCH", `/media/${logo.id}`, { shared: true })
  expect((yield* send("DELETE", `/media/${logo.id}`, undefined, token)).status).toBe(403)
})

import { parseRssFeed } from "feedsmith"
import { afterAll, expect, test, vi } from "vitest"
import { startDev } from "../support/dev.ts"

const dev = await startDev()
afterAll(dev.stop)

const admin = async (path, body?, method?) => {
  const reply = await dev.site(`/api/admin${path}`, body, method)
  const text = await reply.text()
  expect(reply.status, text).toBeLessThan(300)
  return text && JSON.parse(text)
}
const visit = (path, headers = {}) => fetch(dev.siteUrl + path, { headers, redirect: "manual" })
const page = async (path) => (await visit(path)).text()
const found = async (query) =>
  JSON.parse(await page(`/api/search?q=${encodeURIComponent(query)}`)).hits.map(({ url }) => url)
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 })

const ended = (runId) =>
  eventually(async () => {
    const run = await admin(`/runs/${runId}`)
    expect(run.finishedAt).not.toBeNull()
    return run
  })
const act = async (id, action, body = {}) => ended((await admin(`/documents/${id}/${action}`, body)).runId)
const create = (title, body = "", more = {}) =>
  admin("/documents", { collection: "posts", fields: { title, body }, ...more })

test("a publish is visible when the call returns, and an unpublish takes it from everywhere", async () => {
  const { id, url } = await create("音楽 & bells\u0007", "他的脚悬空着 \u0007\n\n```rust\nfn main() {}\n```", {
    tags: ["Tarts"],
  })
  const { runId } = await admin(`/documents/${id}/publish`, {})
  expect(await page(url)).toContain('<span class="hljs-keyword">fn</span>')
  expect(await page("/")).toContain(url)
  expect(await ended(runId)).toMatchObject({ status: "complete", steps: { length: 7 } })
  expect(await found("悬空")).toEqual([url])
  expect(await page("/search?q=悬空")).toContain("他的脚<mark>悬空</mark>着")
  expect(await page("/tags/tarts")).toContain(url)
  expect(await page("/sitemap.xml")).toContain(`<loc>${dev.siteUrl}${encodeURI(url)}</loc>`)
  expect(parseRssFeed(await page("/feed.xml")).items).toMatchObject([{ title: "音楽 & bells", guid: { value: id } }])
  expect((await visit(url, { "if-none-match": (await visit(url)).headers.get("etag") })).status).toBe(304)

  const down = await admin(`/documents/${id}/unpublish`, {})
  for (const path of [url, "/tags/tarts", `/api/documents/${id}`]) expect((await visit(path)).status).toBe(404)
  for (const path of ["/", "/feed.xml", "/sitemap.xml"]) expect(await page(path)).not.toContain("bells")
  expect(await found("悬空")).toEqual([])
  expect(await ended(down.runId)).toMatchObject({ status: "complete" })
})

test("overlapping requests end as the last one asked", async () => {
  const { id, url } = await create("Damson")
  for (const actions of [
    ["publish", "unpublish", "publish"],
    ["unpublish", "publish", "unpublish"],
  ]) {
    const runIds = []
    for (const action of actions) runIds.push((await admin(`/documents/${id}/${action}`, {})).runId)
    for (const runId of runIds) expect((await ended(runId)).status).toBe("complete")
    const live = actions[2] === "publish"
    expect([(await visit(url)).status, await found("damson")]).toEqual(live ? [200, [url]] : [404, []])
  }
})

test("a schedule sleeps for decades, is beaten by a nearer one, and may lie in the past", async () => {
  const { id, url } = await create("Medlar")
  const far = await admin(`/documents/${id}/schedule`, { at: "2061-01-01T09:00:00+09:00" })
  await eventually(async () =>
    expect(await admin(`/runs/${far.runId}`)).toMatchObject({ status: "waiting", wakeAt: "2061-01-01T00:00:00.000Z" }),
  )
  expect((await visit(url)).status).toBe(404)
  const at = Date.now() + 1500
  expect(await act(id, "schedule", { at: new Date(at).toISOString() })).toMatchObject({
    status: "complete",
    skipped: null,
  })
  expect(Date.parse(JSON.parse(await page(`/api/documents/${id}`)).publishedAt)).toBeGreaterThanOrEqual(at)
  expect((await ended(far.runId)).skipped).toBe("The schedule was changed or cancelled.")

  const late = await create("Sloe")
  await act(late.id, "schedule", { at: "1999-12-31" })
  expect(await found("sloe")).toEqual([late.url])
})

test("pages follow settings, menus, tags, moves and the origin", async () => {
  const { id, url } = await create("Quince", "", { tags: ["Fruit"] })
  await act(id, "publish")
  await page(url)
  await admin("/settings", { title: "Bakery", origin: "https://bakery.example" }, "PATCH")
  expect(await page(url)).toContain('href="https://bakery.example/posts/quince"')
  await admin("/menus/main", { items: [{ label: "Oven", url: "/" }] }, "PUT")
  expect(await page(url)).toContain("Oven")
  await admin("/terms/tags/fruit", { name: "Orchard" }, "PATCH")
  expect(await page(`${url}/`)).toContain("Orchard")
  expect(await page("/feed.xml")).toContain("<category>Orchard</category>")

  await admin("/redirects", { from: "/?p=12", to: url }, "PUT")
  await admin(`/documents/${id}`, { slug: "membrillo" }, "PATCH")
  await act(id, "publish")
  for (const path of [url, "/?p=12"]) expect((await visit(path)).headers.get("location")).toBe("/posts/membrillo")
})

test("a draft is seen only through a preview", async () => {
  const { id, url } = await create("Secret", "hush")
  expect((await visit(url)).status).toBe(404)
  expect(await page((await admin(`/documents/${id}/preview-links`, {})).url)).toContain("<p>hush</p>")
  expect((await admin("/preview", { id, fields: { body: "unsaved" } })).html).toContain("<p>unsaved</p>")
})

test("a post of 1 MB is served, paged past in the API, and found again after pawl site reindex", async () => {
  const { id, url } = await create("Long", `${"A paragraph of *ordinary* length.\n\n".repeat(30_000)}POL-358`)
  await act(id, "publish")
  expect(await page(url)).toContain("<p>POL-358</p>")
  const first = JSON.parse(await page("/api/documents?limit=1"))
  const rest = JSON.parse(await page(`/api/documents?after=${first.next}`))
  expect([first.documents[0].id, rest.next]).toEqual([id, null])
  expect((await dev.pawl("site", "reindex", "--json")).json()).toMatchObject({ indexed: 1 + rest.documents.length })
  expect([await found("POL-358"), await found('"')]).toEqual([[url], []])
})

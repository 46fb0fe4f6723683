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

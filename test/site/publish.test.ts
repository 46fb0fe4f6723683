import { describe, expect } from "@effect/vitest"
import { parseRssFeed } from "feedsmith"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { Sqlite } from "../../src/layers/memory/Database.ts"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { act, found, page, publishPost, settled, storedPages, subscribe } from "../support/publishing.ts"
import { admin, createPost, send, siteTest, visit } from "../support/site.ts"

const storedPaths = Effect.map(storedPages, Object.keys)

/** Where a visitor can find the document. */
const shownIn = Effect.fnUntraced(function* (url, word) {
  const places = { page: (yield* visit(url)).status === 200, search: (yield* found(word)).includes(url) }
  for (const path of ["/", "/tags/tarts", "/feed.xml", "/sitemap.xml", "/api/documents"]) {
    places[path] = (yield* page(path)).includes(url)
  }
  return Object.keys(places).filter((place) => places[place])
})

const everywhere = ["page", "search", "/", "/tags/tarts", "/feed.xml", "/sitemap.xml", "/api/documents"]

describe("publishing", () => {
  siteTest("runs its steps in order, and shows the document everywhere", function* () {
    const { id, url } = yield* createPost("Quince tart", { tags: ["Tarts"], fields: { body: "Poach **slowly**." } })
    expect(yield* shownIn(url, "poach")).toEqual([])
    yield* TestClock.adjust("2 seconds")
    const run = yield* act(id, "publish")
    expect(run).toMatchObject({ status: "complete", error: null })
    expect(run.steps.map(({ name }) => name)).toEqual([
      "verify",
      "render the page",
      "render listings",
      "index for search",
      "notify plugins",
      "purge the cache",
      "refresh aggregates",
    ])
    expect(yield* storedPaths).toEqual(expect.arrayContaining(["/posts/quince-tart", "/tags/tarts"]))
    expect(yield* shownIn(url, "poach")).toEqual(everywhere)
    expect(yield* page(url)).toContain("Poach <strong>slowly</strong>.")
    expect(parseRssFeed(yield* page("/feed.xml")).items).toMatchObject([
      { title: "Quince tart", link: `https://site.example${url}`, guid: { value: id } },
    ])
  })

  siteTest("a saved draft shows nowhere until it is published again", function* () {
    const { id, url } = yield* publishPost("Plum", { fields: { body: "first" } })
    yield* admin("PATCH", `/documents/${id}`, { fields: { title: "Secret", body: "secret" }, tags: ["Secret"] })
    for (const path of [url, "/", "/feed.xml", `/api/documents/${id}`]) expect(yield* page(path)).not.toMatch(/secret/i)
    expect((yield* visit("/tags/secret")).status).toBe(404)
    expect(yield* found("secret")).toEqual([])
    yield* act(id, "publish")
    expect(yield* page(url)).toContain("<p>secret</p>")
  })

  siteTest("when the render step fails, a visitor still gets the new page", function* () {
    const { id, url } = yield* publishPost("Fig", { fields: { body: "old" } })
    yield* admin("PATCH", `/documents/${id}`, { fields: { body: "new" } })
    yield* (yield* Seam).inject(({ detail }) => (detail.includes("INTO stored_pages") ? "fail" : undefined))
    const run = yield* act(id, "publish")
    expect(run.status).toBe("failed")
    expect(run.steps.at(-1)).toMatchObject({ name: "render the page", status: "failed" })
    expect(yield* page(url)).toContain("<p>new</p>")
  })

  siteTest("a page is visible as soon as the call returns, though no instance could start", function* () {
    const { id, url } = yield* createPost("Pear")
    yield* (yield* Seam).inject(({ target }) => (target === "engine" ? "fail" : undefined))
    const { runId } = yield* admin("POST", `/documents/${id}/publish`)
    expect((yield* admin("GET", `/runs/${runId}`)).status).toBe("queued")
    expect((yield* visit(url)).status).toBe(200)
    expect(yield* page("/")).toContain(url)
  })

  siteTest("an unfinished draft, or one that changed since it was seen, is refused and starts nothing", function* () {
    const { id, version } = yield* createPost("")
    expect(yield* send("POST", `/documents/${id}/publish`)).toMatchObject({ status: 400, json: { field: "title" } })
    yield* admin("PATCH", `/documents/${id}`, { fields: { title: "Now" } })
    expect((yield* send("POST", `/documents/${id}/publish?version=${version}`)).status).toBe(409)
    expect((yield* send("POST", "/documents/none/publish")).status).toBe(404)
    expect((yield* admin("GET", "/runs")).runs).toEqual([])
  })

  siteTest("a subscribed plugin is notified once for each event, through replays", function* () {
    const sqlite = yield* Sqlite
    yield* subscribe("hooks", "published")
    yield* subscribe("other", "unpublished")
    yield* (yield* Engine).replayEveryStep
    const { id } = yield* createPost("Sloe")
    const [up, down] = [yield* act(id, "publish"), yield* act(id, "unpublish")]
    expect(sqlite.prepare("SELECT event_id, plugin, event FROM notifications ORDER BY event").all()).toEqual([
      { event_id: up.id, plugin: "hooks", event: "published" },
      { event_id: down.id, plugin: "other", event: "unpublished" },
    ])
  })

  siteTest("a post of 1 MB is served, listed and found by its last word", function* () {
    const body = `${"A paragraph of *ordinary* length about pastry.\n\n".repeat(22_000)}zabaglione`
    const { url } = yield* publishPost("Long", { tags: ["Tarts"], fields: { body } })
    expect(yield* shownIn(url, "zabaglione")).toEqual(everywhere)
    expect(yield* page(url)).toContain("<p>zabaglione</p>")
  })
})

describe("unpublishing", () => {
  for (const [way, method, path] of [
    ["an unpublish", "POST", "/unpublish"],
    ["the trash", "DELETE", ""],
  ]) {
    siteTest(`${way} takes the document from everywhere at once, and its run tidies up`, function* () {
      const { id, url } = yield* publishPost("Medlar", { tags: ["Tarts"] })
      expect(yield* shownIn(url, "medlar")).toEqual(everywhere)
      const { promise, resolve } = Promise.withResolvers()
      yield* (yield* Seam).inject(({ target }) => (target === "engine" ? promise : undefined))
      yield* admin(method, `/documents/${id}${path}`)
      expect(yield* shownIn(url, "medlar")).toEqual([])
      resolve()
      yield* settled
      expect((yield* admin("GET", "/runs?workflow=UnpublishDocument")).runs).toMatchObject([{ status: "complete" }])
      expect(yield* storedPaths).not.toContain("/posts/medlar")
      expect(yield* storedPaths).not.toContain("/tags/tarts")
      expect((yield* Sqlite).prepare("SELECT rowid FROM search_index").all()).toEqual([])
    })
  }

  for (const order of ["PU", "UP", "PUP", "PPU", "UPU", "PUUP"]) {
    siteTest(`the requests ${order}, with their runs in reverse, end as the last one asked`, function* () {
      const { id, url } = yield* publishPost("Damson", { tags: ["Tarts"] })
      const held = []
      yield* (yield* Seam).inject(({ target }) =>
        target === "engine" ? new Promise((resolve) => held.push(resolve)) : undefined,
      )
      for (const letter of order) {
        yield* TestClock.adjust("2 seconds")
        yield* admin("POST", `/documents/${id}/${letter === "P" ? "publish" : "unpublish"}`)
      }
      while (held.length < order.length) yield* Effect.yieldNow
      const { instances } = yield* Engine
      for (const release of held.toReversed()) {
        const before = instances.size
        release()
        while (instances.size === before) yield* Effect.yieldNow
        yield* (yield* Engine).settle
      }
      expect(yield* shownIn(url, "damson")).toEqual(order.endsWith("P") ? everywhere : [])
      expect((yield* admin("GET", "/runs")).runs.filter(({ status }) => status !== "complete")).toEqual([])
    })
  }
})

siteTest("a request that is repeated with its version does not undo a withdrawal made in between", function* () {
  const { id, url, version } = yield* createPost("Sloe")
  const repeat = (action, more) =>
    Effect.map(send("POST", `/documents/${id}/${action}`, { version, ...more }), ({ status }) => status)
  expect([yield* repeat("publish"), yield* repeat("publish")]).toEqual([202, 202])
  yield* act(id, "unpublish")
  expect([yield* repeat("publish"), yield* repeat("schedule", { at: "2030-01-01T00:00Z" })]).toEqual([409, 409])
  expect((yield* visit(url)).status).toBe(404)
  yield* act(id, "publish", { version: (yield* admin("GET", `/documents/${id}`)).version })
  expect((yield* visit(url)).status).toBe(200)
})

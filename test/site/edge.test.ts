import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Sqlite } from "../../src/layers/memory/Database.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { Purges } from "../../src/layers/memory/site/EdgeCache.ts"
import { purgeChanges, rewriteAggregates } from "../../src/programs/site/publish/edgeTasks.ts"
import { sitemapEntries } from "../../src/layers/sql/site/public/Queries.ts"
import { keeperFor, manyPosts, publishPost, settled, uploadPhoto, storedPages } from "../support/publishing.ts"
import { admin, createPost, siteTest, visit } from "../support/site.ts"

const keeper = (seconds) => keeperFor(seconds, [purgeChanges, rewriteAggregates])

/** The purges that `change` leads to, on a site where the keeper had nothing left to do. */
const purgesAfter = Effect.fnUntraced(function* (change, seconds = 30) {
  const purges = yield* Purges
  yield* keeper(45)
  const before = purges.length
  yield* change
  yield* keeper(seconds)
  return purges.slice(before)
})

const tagsOf = (path) => Effect.map(visit(path), ({ headers }) => headers.get("cache-tag").split(","))

siteTest("a publish purges what shows it, and the aggregates again once they are rewritten", function* () {
  const other = yield* publishPost("Other")
  yield* publishPost("Between", { date: "2027-01-04T09:00:00.001Z" })
  const [first, second, ...more] = yield* purgesAfter(publishPost("Tart", { tags: ["和菓子"], date: "2027-01-05" }))
  expect((yield* storedPages)["/feed.xml"]).toContain("/posts/tart")
  expect([second.tags, more]).toEqual([["any", "aggregates"], []])
  const reached = (path) => Effect.map(tagsOf(path), (tags) => tags.some((tag) => first.tags.includes(tag)))
  for (const path of [
    "/posts/tart",
    "/",
    "/tags/和菓子",
    "/feed.xml",
    "/sitemap.xml",
    "/missing",
    "/api/search?q=x",
    "/api/documents",
  ]) {
    expect(yield* reached(path), path).toBe(true)
  }
  expect(yield* reached(other.url)).toBe(false)
})

siteTest("any commit that visitors can see is purged within a second, and a draft's save is not", function* () {
  const { id } = yield* publishPost("Tart", { tags: ["Sweet"] })
  const photo = yield* uploadPhoto()
  for (const [change, tag] of [
    [admin("PATCH", "/settings", { title: "New" }), "shell"],
    [admin("PUT", "/menus/main", { items: [] }), "shell"],
    [admin("PATCH", "/terms/tags/sweet", { name: "Sugary" }), "term:tags/sweet"],
    [admin("PUT", "/redirects", { from: "/old", to: "/new" }), "redirect:/old"],
    [admin("DELETE", `/media/${photo.id}`), `media:${photo.id}`],
  ]) {
    expect(yield* purgesAfter(change, 1)).toMatchObject([{ tags: ["any", tag] }])
  }
  expect(yield* purgesAfter(admin("PATCH", `/documents/${id}`, { fields: { title: "Draft" } }))).toEqual([])
})

siteTest("a purge that fails is made again with what came since", function* () {
  let attempts = 0
  const change = Effect.gen(function* () {
    yield* (yield* Seam).inject(({ target }) => (target === "edge" && attempts++ === 0 ? "fail" : undefined))
    yield* admin("PATCH", "/settings", { title: "New" })
    yield* keeper(1)
    yield* admin("PUT", "/redirects", { from: "/old", to: "/new" })
  })
  expect(yield* purgesAfter(change)).toMatchObject([{ tags: ["any", "shell", "redirect:/old"] }])
  expect(attempts).toBe(2)
})

siteTest("Health shows a purge that fails, with its cause, until one succeeds", function* () {
  const check = Effect.map(admin("GET", "/health"), ({ checks }) => checks.find(({ name }) => name === "cache purge"))
  let isDown = true
  yield* (yield* Seam).inject(({ target }) => (target === "edge" && isDown ? "fail" : undefined))
  yield* keeper(30)
  expect(yield* check).toMatchObject({ status: "warning", detail: expect.stringContaining("was not purged") })
  isDown = false
  yield* keeper(30)
  expect(yield* check).toMatchObject({ status: "ok" })
})

siteTest("more changes than a purge can name purge every page, and a restore purges everything", function* () {
  expect((yield* purgesAfter(manyPosts(200), 1))[0].tags).toEqual(["any", "shell"])
  const sqlite = yield* Sqlite
  const restore = Effect.sync(() => sqlite.exec("UPDATE site_state SET epoch = 'other'"))
  expect((yield* purgesAfter(restore, 60))[0]).toMatchObject({ purgeEverything: true })
})

siteTest(
  "500 publishes in half a minute rewrite the feed a few times, and stay inside the purge limit",
  function* () {
    const burst = Effect.gen(function* () {
      for (let second = 0; second < 25; second++) {
        for (let n = 0; n < 20; n++) {
          const { id } = yield* createPost(`Post ${second} ${n}`)
          yield* admin("POST", `/documents/${id}/publish`)
        }
        yield* settled
        yield* keeper(1)
      }
    })
    const { value: purges, calls } = yield* (yield* Seam).record(purgesAfter(burst))
    // Only the aggregates' rewrite reads a sitemap's entries.
    expect(calls.filter(({ detail }) => detail.includes(sitemapEntries))).toHaveLength(3)
    // The in-memory cache refuses a sixth purge within a minute, and none was refused.
    expect(calls.filter(({ target }) => target === "edge")).toHaveLength((yield* Purges).length)
    expect(purges.at(-1).tags).toContain("aggregates")
    expect((yield* storedPages)["/sitemap.xml"]).toContain("/posts/post-24-19")
    expect((yield* Sqlite).prepare("SELECT DISTINCT status FROM runs").all()).toEqual([{ status: "complete" }])
  },
  300_000,
)

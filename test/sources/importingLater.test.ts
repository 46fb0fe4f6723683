/** A source is older than what has happened since, there or here. */
import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { keeperRound } from "../../src/programs/platform/keeperRound.ts"
import { tasks } from "../../src/programs/site/keeperTasks.ts"
import { onNewSite, run } from "../support/backup.ts"
import { admin, finish, siteTest } from "../support/site.ts"
import { exported, importSource, statusAt, undo } from "./importSource.ts"
import { wxr, wxrItem, wxrMeta } from "./read.ts"

const source = wxr(wxrItem(1), wxrItem(2), wxrItem(3))
const statuses = Effect.forEach(["/post-1", "/post-2", "/post-3"], statusAt)

const importAndRemoveTwo = Effect.gen(function* () {
  const [removed, erased] = (yield* importSource(source)).documents
  for (const { id } of [removed, erased]) yield* admin("DELETE", `/documents/${id}`)
  yield* admin("POST", `/documents/${removed.id}/erase`)
  yield* admin("DELETE", `/documents/${erased.id}/versions`)
})

siteTest("what was removed or erased here stays gone, unless the import overwrites", function* () {
  yield* importAndRemoveTwo
  const again = yield* importSource(source)
  expect(again.skipped).toEqual(
    [/Post 1.*removed or erased/, /Post 2.*removed or erased/].map((line) => expect.stringMatching(line)),
  )
  expect([again.published, yield* statuses]).toEqual([1, ["404", "404", "200"]])
  const overwritten = yield* importSource(source, { overwrite: true })
  expect(yield* statuses).toEqual(["200", "200", "200"])
  yield* undo(overwritten)
  yield* importSource(source)
  expect(yield* statuses).toEqual(["404", "404", "200"])
})

siteTest("an import that was undone can be made again", function* () {
  yield* undo(yield* importSource(source))
  expect(yield* statuses).toEqual(["404", "404", "404"])
  expect(yield* importSource(source)).toMatchObject({ published: 3, skipped: [] })
})

siteTest("a cleared site has forgotten what was removed", function* () {
  yield* importAndRemoveTwo
  yield* run("/clear", { confirm: "clear" })
  expect(yield* importSource(source)).toMatchObject({ published: 3, skipped: [] })
})

const expectHeldSchedule = Effect.fnUntraced(function* (overdue) {
  const { documents, skipped } = yield* importSource(overdue)
  yield* keeperRound(tasks)(new Map())
  yield* (yield* Engine).advance("1 hour")
  const { id, url } = documents[0]
  expect([yield* statusAt(url), skipped]).toEqual(["404", [expect.stringContaining("overdue")]])
  expect(yield* admin("GET", `/documents/${id}`)).toMatchObject({
    held: true,
    holdReason: expect.stringContaining("an import"),
  })
  yield* finish(yield* admin("POST", `/documents/${id}/publish`))
  yield* importSource(overdue)
  expect(yield* admin("GET", `/documents/${id}`)).toMatchObject({ status: "published", holdReason: null })
})

siteTest("holds an overdue schedule from WordPress", function* () {
  yield* expectHeldSchedule(wxr(wxrItem(1, { status: "future" })))
})

siteTest("holds an overdue schedule from Ghost", function* () {
  const post = { slug: "a", title: "A", html: "<p>Text.</p>", status: "scheduled", published_at: "2020-05-06" }
  yield* expectHeldSchedule(JSON.stringify({ data: { posts: [post] } }))
})

siteTest("holds an overdue schedule from Pawl's own export", function* () {
  yield* importSource(wxr(wxrItem(1, { status: "future", post_date_gmt: "2027-01-05 09:00:00" })))
  const files = yield* exported
  yield* onNewSite(function* () {
    yield* (yield* Engine).advance("2 days")
    yield* expectHeldSchedule(files)
  })
})

siteTest("a held draft gives its reason until it has been published", function* () {
  const [{ id, held }] = (yield* importSource(wxr(wxrItem(1, {}, wxrMeta({ _is_paid: 1 }))))).documents
  expect(yield* admin("GET", `/documents/${id}`)).toMatchObject({ status: "draft", holdReason: held.reason })
  for (const verb of ["publish", "unpublish"]) yield* finish(yield* admin("POST", `/documents/${id}/${verb}`))
  expect(yield* admin("GET", `/documents/${id}`)).toMatchObject({ status: "draft", holdReason: null })
})

siteTest("keeps 200 terms of each kind", function* () {
  const names = Array.from({ length: 205 }, (_, index) => `t${index}`)
  const head = `title: A\nauthor: Ada\ntags: [${names.join()}]\ncategories: [${names.join()}]`
  const [{ id }] = (yield* importSource({ "a.md": `---\n${head}\n---\nText.` })).documents
  const kept = names.slice(0, 200)
  expect(yield* admin("GET", `/documents/${id}`)).toMatchObject({ tags: kept, categories: kept, authors: ["Ada"] })
})

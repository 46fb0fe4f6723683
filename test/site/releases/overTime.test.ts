import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { keeperRound } from "../../../src/programs/platform/keeperRound.ts"
import { tasks } from "../../../src/programs/site/keeperTasks.ts"
import { addFile, backUp, days, edit, onNewSite, query, restore, run } from "../../support/backup.ts"
import { join } from "../../support/people.ts"
import { act, found, page, publishPost, settled, subscribe } from "../../support/publishing.ts"
import { actOn, add, problemsOf, releaseOf } from "../../support/releases.ts"
import { admin, createPost, send, siteTest, visit } from "../../support/site.ts"
import { head, migrate, rewind } from "../timeTravel/support.ts"

// The tests begin on 4 January.
const [fifth, sixth, eighth] = ["2027-01-05T12:00:00.000Z", "2027-01-06T12:00:00.000Z", "2027-01-08T12:00:00.000Z"]

const statuses = (...documents) =>
  Effect.forEach(documents, ({ url }) => Effect.map(visit(url), ({ status }) => status))
const keeper = Effect.andThen(
  Effect.suspend(() => keeperRound(tasks)(new Map())),
  settled,
)
const release = (id) => admin("GET", `/releases/${id}`)
const check = (name) => Effect.map(send("GET", "/health"), ({ json }) => json.checks.find((one) => one.name === name))

const twoPosts = Effect.gen(function* () {
  const posts = [yield* createPost("One", { fields: { body: "*First*" } }), yield* createPost("Two")]
  return { posts, id: yield* releaseOf(posts) }
})

describe("a scheduled release", () => {
  siteTest("goes live at its last time, with what was added meanwhile", function* () {
    const { posts, id } = yield* twoPosts
    const first = yield* actOn(id, "schedule", { at: fifth })
    yield* actOn(id, "schedule", { at: sixth })
    expect((yield* admin("GET", `/runs/${first.id}`)).skipped).toContain("changed or cancelled")
    const late = yield* createPost("Late")
    yield* add(id, late.id)
    yield* admin("PUT", `/menus/main?release=${id}`, { items: [] })
    yield* days(2)
    expect(yield* statuses(...posts, late)).toEqual([404, 404, 404])
    yield* days(1)
    expect(yield* statuses(...posts, late)).toEqual([200, 200, 200])
    expect((yield* release(id)).published.at).toBe(sixth)
    expect(yield* found("late")).toEqual([late.url])
  })

  siteTest("stays open once its schedule is cancelled", function* () {
    const { posts, id } = yield* twoPosts
    yield* actOn(id, "schedule", { at: fifth })
    yield* admin("DELETE", `/releases/${id}/schedule`)
    yield* days(3)
    expect([(yield* release(id)).status, yield* statuses(...posts)]).toEqual(["open", [404, 404]])
  })

  siteTest("is held whole if one part cannot go, and people are told before and after", function* () {
    const { posts, id } = yield* twoPosts
    yield* subscribe("listener", "release.scheduled", "release.held")
    const scheduled = yield* actOn(id, "schedule", { at: fifth })
    expect((yield* check("releases")).status).toBe("ok")
    yield* admin("DELETE", `/documents/${posts[1].id}`)
    expect(yield* check("releases")).toMatchObject({
      status: "warning",
      detail: expect.stringContaining('"Two": It is in the trash'),
    })
    yield* days(2)
    yield* keeper
    expect(yield* statuses(...posts)).toEqual([404, 404])
    expect(yield* admin("GET", `/runs/${scheduled.id}`)).toMatchObject({
      status: "failed",
      error: expect.stringContaining('Nothing of "Launch" was published'),
    })
    expect((yield* release(id)).holdReason).toContain("in the trash")
    expect((yield* check("schedules")).status).toBe("warning")
    expect(yield* query("SELECT event FROM notifications ORDER BY at")).toEqual([
      { event: "release.scheduled" },
      { event: "release.held" },
    ])
    yield* admin("POST", `/documents/${posts[1].id}/recover`)
    yield* actOn(id, "publish")
    expect(yield* statuses(...posts)).toEqual([200, 200])
  })

  siteTest("is held once whoever scheduled it may no longer publish all of it", function* () {
    const { posts, id } = yield* twoPosts
    const bea = yield* join("Bea", "editor")
    expect((yield* bea.ask("POST", `/api/admin/releases/${id}/schedule`, { at: fifth })).status).toBe(202)
    yield* subscribe("listener", "release.held")
    yield* admin("PATCH", `/people/${bea.id}`, { role: "author" })
    expect(yield* query("SELECT event FROM notifications")).toEqual([{ event: "release.held" }])
    expect((yield* admin("GET", "/schedules?held=true")).schedules).toMatchObject([{ type: "release", id }])
    yield* days(2)
    expect(yield* statuses(...posts)).toEqual([404, 404])
  })

  siteTest("is held if a rewind has taken one of its documents away", function* () {
    const { posts, id } = yield* twoPosts
    const toCommit = yield* head
    yield* add(id, (yield* admin("POST", "/documents", { collection: "pages", fields: { title: "About" } })).id)
    yield* actOn(id, "schedule", { at: fifth })
    yield* rewind({ toCommit, collection: "pages" })
    yield* days(2)
    expect([(yield* release(id)).holdReason, yield* statuses(...posts)]).toEqual([
      expect.stringContaining("A rewind"),
      [404, 404],
    ])
  })
})

describe("a document that is to come down", () => {
  siteTest("does so at its time, also after it is published again", function* () {
    const post = yield* publishPost("Offer")
    yield* act(post.id, "unpublish", { at: sixth })
    yield* edit(post.id, { body: "Corrected" })
    yield* act(post.id, "publish")
    expect((yield* admin("GET", `/documents/${post.id}`)).takedownAt).toBe(sixth)
    yield* days(2)
    expect(yield* statuses(post)).toEqual([200])
    yield* days(1)
    expect([yield* statuses(post), yield* found("offer")]).toEqual([[404], []])
    expect((yield* admin("GET", `/documents/${post.id}`)).takedownAt).toBe(null)
  })

  siteTest("can first go up by a schedule, and go up again by a later one", function* () {
    const [first, second] = [yield* createPost("First"), yield* publishPost("Second")]
    yield* act(first.id, "schedule", { at: fifth })
    yield* act(second.id, "schedule", { at: eighth })
    for (const { id } of [first, second]) yield* act(id, "unpublish", { at: sixth })
    const seen = []
    for (const count of [2, 1, 2]) seen.push(yield* Effect.andThen(days(count), statuses(first, second)))
    expect(seen).toEqual([
      [200, 200],
      [404, 404],
      [404, 200],
    ])
  })

  siteTest("stays up if that is cancelled, and comes down if a rewind takes the cancellation back", function* () {
    const post = yield* publishPost("Offer")
    const { id } = yield* act(post.id, "unpublish", { at: sixth })
    const toCommit = yield* head
    yield* admin("DELETE", `/documents/${post.id}/unpublish`)
    expect((yield* admin("GET", `/runs/${id}`)).status).toBe("complete")
    yield* rewind({ toCommit })
    yield* days(3)
    yield* keeper
    expect(yield* statuses(post)).toEqual([404])
  })

  siteTest("is not brought back past its time by a rewind or a restore", function* () {
    const post = yield* publishPost("Offer")
    yield* act(post.id, "unpublish", { at: fifth })
    const [toCommit, archive] = [yield* head, yield* backUp]
    yield* days(2)
    yield* rewind({ toCommit })
    expect(yield* statuses(post)).toEqual([404])
    yield* onNewSite(function* () {
      yield* restore(archive)
      expect(yield* statuses(post)).toEqual([404])
    })
  })
})

siteTest("the calendar has all that is planned, in order", function* () {
  const { id } = yield* twoPosts
  const post = yield* createPost("Offer")
  yield* act(post.id, "schedule", { at: fifth })
  yield* act(post.id, "unpublish", { at: eighth })
  yield* actOn(id, "schedule", { at: sixth })
  const lines = (search) =>
    Effect.map(admin("GET", `/calendar${search}`), ({ entries }) =>
      entries.map(({ action, title, status }) => `${action} ${title} ${status}`),
    )
  expect(yield* lines("")).toEqual(["publish Offer planned", "publish Launch planned", "unpublish Offer planned"])
  yield* days(3)
  expect([yield* lines(""), yield* lines(`?from=${fifth}&to=${eighth}`)]).toEqual([
    ["unpublish Offer planned"],
    ["publish Launch done"],
  ])
})

describe("a release", () => {
  siteTest("is in backups: it keeps its time if that is ahead, and is held if it has passed", function* () {
    const { posts, id } = yield* twoPosts
    const overdue = yield* releaseOf([yield* createPost("Overdue")])
    yield* admin("PATCH", `/settings?release=${id}`, { title: "Relaunched" })
    yield* actOn(id, "schedule", { at: eighth })
    yield* actOn(overdue, "schedule", { at: fifth })
    const archive = yield* backUp
    yield* onNewSite(function* () {
      yield* days(2)
      yield* restore(archive)
      expect((yield* release(overdue)).holdReason).toContain("a restore")
      yield* days(3)
      yield* keeper
      expect([yield* statuses(...posts, { url: "/posts/overdue" }), yield* page("/")]).toEqual([
        [200, 200, 404],
        expect.stringContaining("Relaunched"),
      ])
    })
  })

  siteTest("comes back with a rewind, held if its time has passed", function* () {
    const { posts, id } = yield* twoPosts
    yield* actOn(id, "schedule", { at: fifth })
    const toCommit = yield* head
    yield* days(2)
    yield* rewind({ toCommit })
    yield* keeper
    expect(yield* release(id)).toMatchObject({ size: 2, holdReason: expect.stringContaining("a rewind") })
    expect(yield* statuses(...posts)).toEqual([404, 404])
    yield* actOn(id, "publish")
    expect(yield* statuses(...posts)).toEqual([200, 200])
  })

  siteTest("follows a migration, before it goes live and before it is undone", function* () {
    const post = yield* publishPost("One", { fields: { body: "*Old*" } })
    yield* edit(post.id, { body: "*Pinned*" })
    const id = yield* releaseOf([post])
    yield* edit(post.id, { body: "*Later*" })
    const { runId } = yield* migrate("body", { to: "html" })
    expect(yield* problemsOf(id)).toEqual([])
    yield* rewind({ run: runId })
    yield* actOn(id, "publish")
    yield* migrate("body", { to: "html" })
    expect(yield* page(post.url)).toContain("<em>Pinned</em>")
    expect((yield* actOn(id, "undo")).result.kept.count).toBe(0)
    expect(yield* page(post.url)).toContain("<em>Old</em>")
    expect((yield* admin("GET", `/documents/${post.id}`)).fields.body).toContain("<em>Later</em>")
    yield* actOn(id, "publish")
    expect(yield* page(post.url)).toContain("<em>Pinned</em>")
  })

  siteTest("that a rewind brings back after prune says what it can no longer undo", function* () {
    const post = yield* publishPost("One", { fields: { body: "Old words" } })
    yield* edit(post.id, { body: "New words" })
    const id = yield* releaseOf([post])
    yield* actOn(id, "publish")
    yield* admin("PATCH", "/settings", { rewindDays: 1, documentVersionsKept: 1 })
    yield* days(3)
    const toCommit = yield* head
    yield* admin("DELETE", `/releases/${id}`)
    for (const path of ["/backups", "/prune"]) yield* run(path)
    yield* rewind({ toCommit })
    const { result } = yield* actOn(id, "undo")
    expect(result).toMatchObject({ undone: 0, kept: { items: [{ message: expect.stringContaining("Prune") }] } })
    expect(yield* page(post.url)).toContain("New words")
  })

  siteTest("keeps its versions and files from prune and sweep, until it is deleted", function* () {
    yield* admin("PATCH", "/settings", {
      rewindDays: 0,
      documentVersionsKept: 1,
      otherVersionsKept: 1,
      mediaTrashDays: 0,
    })
    const tidy = Effect.gen(function* () {
      yield* days(2)
      for (const path of ["/backups", "/prune", "/sweep"]) yield* run(path)
    })
    const [old, pinned] = [yield* addFile("old.txt", "Old"), yield* addFile("pinned.txt", "Pinned")]
    const post = yield* publishPost("One", { fields: { body: `[Old words](${old.url})` } })
    yield* edit(post.id, { body: `[Pinned words](${pinned.url})` })
    const id = yield* releaseOf([post])
    for (const body of ["Later", "Later still"]) yield* edit(post.id, { body })
    expect((yield* send("DELETE", `/media/${pinned.id}`)).status).toBe(409)
    yield* tidy
    yield* admin("GET", `/documents/${post.id}/compare?from=${(yield* release(id)).documents[0].version}`)
    yield* actOn(id, "publish")
    expect([yield* page(post.url), yield* statuses(pinned)]).toEqual([expect.stringContaining("Pinned words"), [200]])

    yield* edit(post.id, { body: "Latest" })
    yield* admin("DELETE", `/media/${old.id}`)
    yield* tidy
    yield* actOn(id, "undo")
    expect([yield* page(post.url), yield* statuses(old)]).toEqual([expect.stringContaining("Old words"), [200]])

    yield* admin("DELETE", `/releases/${id}`)
    yield* edit(post.id, { body: "Last" })
    yield* act(post.id, "publish")
    yield* tidy
    expect(yield* query("SELECT id FROM contents WHERE instr(fields, 'Pinned words')")).toEqual([])
  })
})

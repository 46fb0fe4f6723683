import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Sqlite } from "../../src/layers/memory/Database.ts"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { Seam } from "../../src/layers/memory/Seam.ts"
import { tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { tendSchedules } from "../../src/programs/site/workflows/scheduledPublish/tendSchedules.ts"
import { Batch } from "../../src/services/platform/Batch.ts"
import { Commits } from "../../src/services/site/Commits.ts"
import { Entities } from "../../src/services/site/Entities.ts"
import { changed } from "../../src/services/site/model/Entity.ts"
import { ScheduledRuns } from "../../src/services/site/publish/ScheduledRuns.ts"
import { act, found, page, publishPost, settled } from "../support/publishing.ts"
import { admin, createPost, send, siteTest, startOfTests, visit } from "../support/site.ts"

const noon = "2027-01-04T12:00:00Z"
const schedule = (id, at) => act(id, "schedule", { at })
const pass = (duration) => Engine.use((engine) => engine.advance(duration))
const isLive = (url) => Effect.map(visit(url), ({ status }) => status === 200)
const run = ({ id }) => admin("GET", `/runs/${id}`)
const keeper = Effect.all([tendSchedules.run, tendRuns.run, settled])

/** As a bulk writer sets one, with no run. */
const setSchedule = Effect.fnUntraced(function* (id, schedule) {
  const document = yield* (yield* Entities).get("document", id)
  const changes = [changed(document, { ...document.state, schedule })]
  yield* (yield* Commits).commit({ actor: "admin", action: "import", changes })
})

describe("a schedule", () => {
  siteTest("publishes the draft as it then is, at the instant that its offset names", function* () {
    const { id, url } = yield* createPost("Tart", { fields: { body: "early" } })
    const sleeper = yield* schedule(id, "2027-01-04T21:00:00+09:00")
    expect(sleeper).toMatchObject({ status: "waiting", wakeAt: "2027-01-04T12:00:00.000Z" })
    expect((yield* admin("PATCH", `/documents/${id}`, { fields: { body: "late" } })).status).toBe("scheduled")
    yield* pass("179 minutes")
    expect(yield* isLive(url)).toBe(false)
    yield* pass("1 minute")
    expect(yield* page(url)).toContain("<p>late</p>")
    expect(yield* found("late")).toEqual([url])
    expect(yield* admin("GET", `/documents/${id}`)).toMatchObject({
      status: "published",
      scheduledAt: null,
      date: "2027-01-04T12:00:00.000Z",
    })
    expect(yield* run(sleeper)).toMatchObject({ status: "complete", skipped: null, steps: { length: 9 } })
  })

  siteTest("in the past publishes at once, and one without an offset is refused", function* () {
    const { id, url } = yield* createPost("Tart")
    expect(yield* send("POST", `/documents/${id}/schedule`, { at: "2027-01-04T12:00" })).toMatchObject({
      status: 400,
      json: { field: "at" },
    })
    expect(yield* schedule(id, "1999-01-01T00:00:00Z")).toMatchObject({ status: "complete", skipped: null })
    expect(yield* isLive(url)).toBe(true)
  })

  siteTest("decades ahead is kept, through replays", function* () {
    yield* (yield* Engine).replayEveryStep
    const { id, url } = yield* createPost("Tart")
    yield* schedule(id, new Date(startOfTests + 11_000 * 86_400_000).toISOString())
    yield* pass("10999 days")
    expect(yield* isLive(url)).toBe(false)
    yield* pass("1 day")
    expect(yield* isLive(url)).toBe(true)
  })

  siteTest("that is moved beats the old sleeper, in either direction and back again", function* () {
    const { id, url } = yield* createPost("Tart")
    const sleepers = yield* Effect.forEach(["12:00", "10:00", "15:00", "12:00"], (time) =>
      schedule(id, `2027-01-04T${time}Z`),
    )
    expect((yield* Effect.forEach(sleepers, run)).map(({ status }) => status)).toEqual([
      "complete",
      "complete",
      "complete",
      "waiting",
    ])
    yield* pass("2 hours")
    expect(yield* isLive(url)).toBe(false)
    yield* pass("1 day")
    const { versions } = yield* admin("GET", `/documents/${id}/versions`)
    expect(versions.filter(({ action }) => action === "publish")).toMatchObject([{ at: "2027-01-04T12:00:00.000Z" }])
  })

  for (const [way, method, path] of [
    ["cancelled", "DELETE", "/schedule"],
    ["unpublished", "POST", "/unpublish"],
    ["trashed", "DELETE", ""],
  ]) {
    siteTest(`that is ${way} publishes nothing, and its sleeper ends at its next wake`, function* () {
      const { id, url } = yield* createPost("Tart")
      const sleeper = yield* schedule(id, "2060-01-01")
      yield* admin(method, `/documents/${id}${path}`)
      expect(yield* run(sleeper)).toMatchObject({
        status: "complete",
        skipped: "The schedule was changed or cancelled.",
      })
      yield* pass("366 days")
      expect((yield* Engine).instances.get(sleeper.instanceId).status).toBe("complete")
      yield* pass("13000 days")
      expect(yield* isLive(url)).toBe(false)
    })
  }

  siteTest("of a live document leaves its page until the time, and cancelling leaves it live", function* () {
    const { id, url } = yield* publishPost("Tart", { fields: { body: "old" } })
    yield* admin("PATCH", `/documents/${id}`, { fields: { body: "new" } })
    yield* schedule(id, noon)
    yield* admin("DELETE", `/documents/${id}/schedule`)
    yield* pass("1 day")
    expect(yield* page(url)).toContain("<p>old</p>")
  })

  siteTest("whose commit loses its reply publishes once, and takes its remaining steps", function* () {
    const { id, url } = yield* createPost("Tart")
    const sleeper = yield* schedule(id, noon)
    let lost = 0
    yield* (yield* Seam).inject(({ detail }) =>
      detail.includes("INSERT INTO commits") && lost++ === 0 ? "lose-reply" : undefined,
    )
    yield* pass("4 hours")
    expect(lost).toBe(1)
    expect(yield* run(sleeper)).toMatchObject({ status: "complete", skipped: null })
    expect(yield* found("tart")).toEqual([url])
  })

  siteTest("whose draft can no longer be published is held, and its run and Health say why", function* () {
    const { id, url } = yield* createPost("Tart")
    const sleeper = yield* schedule(id, noon)
    yield* admin("PATCH", `/documents/${id}`, { fields: { title: null } })
    yield* pass("4 hours")
    yield* keeper
    expect(yield* run(sleeper)).toMatchObject({ status: "failed", error: expect.stringContaining('The field "title"') })
    expect(yield* admin("GET", `/documents/${id}`)).toMatchObject({
      status: "scheduled",
      held: true,
      holdReason: expect.any(String),
    })
    expect((yield* admin("GET", "/runs?workflow=ScheduledPublish")).runs).toHaveLength(1)
    expect((yield* admin("GET", "/health")).checks).toContainEqual(
      expect.objectContaining({ name: "schedules", status: "warning" }),
    )
    expect(yield* isLive(url)).toBe(false)
  })

  siteTest("that is held waits for a person, though its sleeper wakes", function* () {
    const { id, url } = yield* createPost("Tart")
    const sleeper = yield* schedule(id, noon)
    yield* setSchedule(id, { at: Date.parse(noon), held: true })
    yield* pass("4 hours")
    yield* keeper
    expect([yield* isLive(url), (yield* run(sleeper)).skipped]).toEqual([false, expect.stringContaining("held")])
    yield* schedule(id, noon)
    expect(yield* isLive(url)).toBe(true)
  })

  siteTest("with no sleeper shows as overdue, and is kept by the keeper", function* () {
    const { id, url } = yield* createPost("Tart")
    yield* setSchedule(id, { at: Date.parse(noon), held: false })
    yield* keeper
    expect(yield* isLive(url)).toBe(false)
    yield* pass("4 hours")
    expect((yield* admin("GET", "/health")).checks).toContainEqual(
      expect.objectContaining({ name: "schedules", status: "failing" }),
    )
    yield* keeper
    expect(yield* isLive(url)).toBe(true)
  })
})

siteTest("a bulk writer enqueues one sleeper for each schedule, however often it asks", function* () {
  const posts = yield* Effect.forEach([1, 2, 3], (n) => createPost(`Tart ${n}`))
  const schedules = posts.map(({ id }, n) => ({ documentId: id, at: startOfTests + (n + 1) * 3_600_000 }))
  for (const { documentId, at } of schedules) yield* setSchedule(documentId, { at, held: false })
  for (let times = 0; times < 2; times++)
    yield* (yield* Batch).write((yield* (yield* ScheduledRuns).prepare(schedules, { actor: "admin" })).write)
  expect((yield* Sqlite).prepare("SELECT count(*) AS runs FROM runs").get()).toEqual({ runs: 3 })
  yield* keeper
  yield* pass("2 hours")
  expect(yield* Effect.forEach(posts, ({ url }) => isLive(url))).toEqual([true, true, false])
})

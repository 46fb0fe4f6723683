/** A schedule publishes only while whoever set it still could. */
import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Engine } from "../../src/layers/memory/Engine.ts"
import { tendRuns } from "../../src/programs/platform/tendRuns.ts"
import { tendSchedules } from "../../src/programs/site/workflows/scheduledPublish/tendSchedules.ts"
import { backUp, onNewSite, query, restore, run } from "../support/backup.ts"
import { browser, join, tokenIn } from "../support/people.ts"
import { act, settled } from "../support/publishing.ts"
import { admin, createPost, siteTest, visit } from "../support/site.ts"
import { head } from "./timeTravel/support.ts"

const at = "2027-01-05T09:00:00.000Z"
const keeper = Effect.all([tendSchedules.run, tendRuns.run, settled])
const pastTheTime = Effect.all([keeper, Engine.use((engine) => engine.advance("2 days")), keeper])

const postBy = ({ ask }, title) =>
  Effect.map(ask("POST", "/api/admin/documents", { collection: "posts", fields: { title } }), ({ json }) => json)
const scheduleAs = ({ ask }, { id }) =>
  Effect.andThen(ask("POST", `/api/admin/documents/${id}/schedule`, { at }), settled)
const scheduleWith = ({ token }, { id }) =>
  Effect.andThen(admin("POST", `/documents/${id}/schedule`, { at }, token), settled)
const tokenOf = ({ ask }) =>
  Effect.map(ask("POST", "/api/admin/tokens", { name: "script", permissions: ["publish"] }), ({ json }) => json)

const held = Effect.map(admin("GET", "/schedules?held=true"), ({ schedules }) => schedules.map(({ title }) => title))
const live = (...posts) => Effect.forEach(posts, ({ url }) => Effect.map(visit(url), ({ status }) => status === 200))
const replaceWith = (backup) => run("/restore/replace", { source: { backup }, confirm: "replace" })

describe("a schedule is held", () => {
  siteTest("when whoever set it is removed; it shows, and another person can set it again", function* () {
    const ada = yield* join("Ada", "author")
    const [hers, approved, again] = yield* Effect.forEach(["Hers", "Approved", "Again"], (title) => postBy(ada, title))
    for (const post of [hers, again]) yield* scheduleAs(ada, post)
    yield* act(approved.id, "schedule", { at })
    expect((yield* admin("GET", `/schedules?by=${ada.id}`)).count).toBe(2)

    yield* admin("DELETE", `/people/${ada.id}`)
    yield* act(again.id, "schedule", { at })
    expect(yield* admin("GET", "/schedules?held=true")).toEqual({
      count: 1,
      schedules: [{ type: "document", id: hers.id, title: "Hers", at, held: true, by: ada.id }],
    })
    expect((yield* admin("GET", "/health")).checks).toContainEqual(
      expect.objectContaining({ name: "schedules", status: "warning", detail: expect.stringContaining("Hers") }),
    )
    yield* pastTheTime
    expect(yield* live(hers, approved, again)).toEqual([false, true, true])
  })

  siteTest("without standing in the way of a rewind of that person's work", function* () {
    const ada = yield* join("Ada", "author")
    yield* scheduleAs(ada, yield* postBy(ada, "Spam"))
    yield* admin("DELETE", `/people/${ada.id}`)
    yield* run("/rewind", { toCommit: 1, person: ada.id })
    expect((yield* admin("GET", "/documents")).documents).toEqual([])
  })

  siteTest("when their new role could not have set it", function* () {
    const ada = yield* join("Ada", "editor")
    const posts = [yield* postBy(ada, "Own"), yield* createPost("Another's")]
    for (const post of posts) yield* scheduleAs(ada, post)
    yield* admin("PATCH", `/people/${ada.id}`, { role: "author" })
    expect(yield* held).toEqual(["Another's"])
    yield* pastTheTime
    expect(yield* live(...posts)).toEqual([true, false])
  })

  siteTest("when the token that set it is revoked, by hand or by a reset", function* () {
    const ada = yield* join("Ada", "author")
    const posts = yield* Effect.forEach(["Revoked", "Reset", "In person"], (title) => postBy(ada, title))
    const tokens = [yield* tokenOf(ada), yield* tokenOf(ada)]
    for (const index of [0, 1]) yield* scheduleWith(tokens[index], posts[index])
    yield* scheduleAs(ada, posts[2])
    yield* admin("DELETE", `/tokens/${tokens[0].id}`)
    expect(yield* held).toEqual(["Revoked"])
    const token = tokenIn(yield* admin("POST", `/people/${ada.id}/link`))
    yield* browser()("POST", "/api/auth/link", { token, password: "a password of her own" })
    expect(yield* held).toHaveLength(2)
    yield* pastTheTime
    expect(yield* live(...posts)).toEqual([false, false, true])
  })

  siteTest("at its time, if 0.1.0 set it and removed the person", function* () {
    const ada = yield* join("Ada", "editor")
    const post = yield* createPost("Old")
    yield* scheduleAs(ada, post)
    for (const table of ["entities", "entity_versions"]) {
      yield* query(`UPDATE ${table} SET state = json_remove(state, '$.schedule.by')`)
    }
    yield* query("UPDATE users SET removed_at = 1")
    yield* pastTheTime
    expect([yield* live(post), yield* held]).toEqual([[false], ["Old"]])
    expect((yield* admin("GET", "/runs?status=failed")).runs[0].error).toContain("may no longer publish")
  })

  siteTest("again when a rewind or a restore goes back to before the removal", function* () {
    const ada = yield* join("Ada", "author")
    const post = yield* postBy(ada, "Hers")
    yield* scheduleAs(ada, post)
    const [toCommit, backup] = [yield* head, yield* run("/backups")]
    yield* admin("DELETE", `/people/${ada.id}`)
    yield* run("/rewind", { toCommit })
    expect(yield* held).toEqual(["Hers"])
    expect([(yield* replaceWith(backup.id)).held, yield* held]).toEqual([1, ["Hers"]])
  })

  siteTest("when a restore brings it back overdue, since it may have been cancelled", function* () {
    const post = yield* createPost("Cancelled")
    yield* act(post.id, "schedule", { at })
    const backup = yield* run("/backups")
    yield* admin("DELETE", `/documents/${post.id}/schedule`)
    yield* pastTheTime
    expect((yield* replaceWith(backup.id)).held).toBe(1)
    yield* pastTheTime
    expect([yield* live(post), yield* held]).toEqual([[false], ["Cancelled"]])
  })
})

siteTest(
  "a schedule stands on a new deployment, which has another account for its maker and not their token",
  function* () {
    const ada = yield* join("Ada", "admin")
    const posts = [yield* postBy(ada, "In person"), yield* postBy(ada, "By token")]
    yield* scheduleAs(ada, posts[0])
    yield* scheduleWith(yield* tokenOf(ada), posts[1])
    const archive = yield* backUp
    yield* onNewSite(function* () {
      yield* join("Ada", "admin")
      yield* restore(archive)
      yield* pastTheTime
      expect(yield* live(...posts)).toEqual([true, true])
    })
  },
)

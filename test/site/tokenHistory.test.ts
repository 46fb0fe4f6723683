import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { backUp, days, onNewSite, query, restore } from "../support/backup.ts"
import { join } from "../support/people.ts"
import { admin, finish, send, siteTest } from "../support/site.ts"

const adaWithToken = Effect.gen(function* () {
  const ada = yield* join("Ada", "admin")
  const permissions = ["read", "write", "publish", "restore", "configure"]
  const { json } = yield* ada.ask("POST", "/api/admin/tokens", { name: "Robot", permissions })
  const post = yield* admin("POST", "/documents", { collection: "posts", fields: { title: "Rye" } }, json.token)
  return { ada, id: json.id, secret: json.token, path: `/documents/${post.id}` }
})

const historyOf = (path) =>
  Effect.map(admin("GET", `${path}/versions`), ({ versions }) =>
    versions.toReversed().map(({ action, actor, token }) => [action, actor, token]),
  )

siteTest("history tells a token's changes from its owner's, also where a run makes them", function* () {
  const { ada, id, secret, path } = yield* adaWithToken
  yield* ada.ask("PATCH", `/api/admin${path}`, { fields: { title: "Dark rye" } })
  const { runId } = yield* admin("POST", `${path}/schedule`, { at: "2027-01-05T09:00:00Z" }, secret)
  yield* days(2)
  expect(yield* historyOf(path)).toEqual([
    ["create", ada.id, id],
    ["save", ada.id, undefined],
    ["schedule", ada.id, id],
    ["publish", ada.id, id],
  ])
  expect(yield* admin("GET", `/runs/${runId}`)).toMatchObject({ actor: ada.id, token: id })
})

siteTest("every commit of a bulk run names the token, and so do the runs that it starts", function* () {
  const { id, secret } = yield* adaWithToken
  const [{ no }] = yield* query("SELECT max(no) AS no FROM commits")
  yield* finish(yield* admin("POST", "/example-site/seed", undefined, secret))
  expect(yield* query(`SELECT DISTINCT token FROM commits WHERE no > ${no}`)).toEqual([{ token: id }])
  expect(yield* query("SELECT DISTINCT token FROM runs WHERE workflow = 'ScheduledPublish'")).toEqual([{ token: id }])
})

siteTest("a token's autosave does not take the place of its owner's", function* () {
  const { ada, id, secret, path } = yield* adaWithToken
  yield* ada.ask("PATCH", `/api/admin${path}`, { fields: { title: "Hers" }, autosave: true })
  yield* admin("PATCH", path, { fields: { title: "Its" }, autosave: true }, secret)
  expect((yield* historyOf(path)).slice(1)).toEqual([
    ["autosave", ada.id, undefined],
    ["autosave", ada.id, id],
  ])
})

siteTest("a revoked token is still named, also after a restore elsewhere, where it opens nothing", function* () {
  const { ada, id, secret, path } = yield* adaWithToken
  yield* admin("POST", `${path}/schedule`, { at: "2027-01-05T09:00:00Z" }, secret)
  yield* admin("DELETE", `/tokens/${id}`)
  const archive = yield* backUp
  yield* onNewSite(function* () {
    yield* restore(archive)
    expect(yield* historyOf(path)).toEqual(["create", "schedule", "hold"].map((action) => [action, ada.id, id]))
    expect((yield* admin("GET", "/names")).tokens).toEqual({ [id]: { name: "Robot", owner: ada.id } })
    expect((yield* send("GET", path, undefined, secret)).status).toBe(401)
  })
})

import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Blobs } from "../../src/services/platform/Blobs.ts"
import { authenticator } from "../support/authenticator.ts"
import { backUp, keysIn, onNewSite, restore, run, upload } from "../support/backup.ts"
import { browser, join, password, tokenIn } from "../support/people.ts"
import { admin, createPost, siteTest } from "../support/site.ts"

const statusOf = (reply) => Effect.map(reply, ({ status }) => status)
const signIn = ({ email }) => statusOf(browser()("POST", "/api/auth/sign-in", { email, password }))

siteTest("nobody whom a restore brings gets in until an admin says so, and then as before", function* () {
  const [ada, bea, key] = [yield* join("Ada", "admin"), yield* join("Bea", "admin"), authenticator()]
  yield* key.addTo(ada.ask)
  yield* admin("PUT", "/passkey-policy", { required: true })
  const archive = yield* backUp
  yield* onNewSite(function* () {
    expect(yield* restore(archive)).toMatchObject({ suspended: 2 })
    expect([yield* signIn(bea), yield* statusOf(key.signIn(browser()))]).toEqual([403, 403])
    yield* admin("PATCH", `/people/${ada.id}`, { suspended: false })
    expect([yield* signIn(bea), yield* statusOf(key.signIn(browser())), yield* signIn(ada)]).toEqual([403, 200, 409])

    const link = yield* admin("POST", `/people/${bea.id}/link`)
    yield* browser()("POST", "/api/auth/link", { token: tokenIn(link), password })
    expect(yield* signIn(bea)).toBe(200)
  })
})

siteTest("a new database beside the old bucket knows who was removed, and holds their schedules", function* () {
  const [ada, bea] = [yield* join("Ada", "editor"), yield* join("Bea", "editor")]
  const post = yield* createPost("Parting shot")
  yield* bea.ask("POST", `/api/admin/documents/${post.id}/schedule`, { at: "2030-01-01" })
  const archive = yield* backUp
  yield* admin("DELETE", `/people/${bea.id}`)
  const notes = yield* keysIn("removed-people/")
  yield* onNewSite(function* () {
    for (const key of notes) yield* (yield* Blobs).put(key, "")
    expect(yield* restore(archive)).toMatchObject({ suspended: 1, held: 1 })
    expect((yield* admin("GET", "/people")).people.map(({ id }) => id)).toEqual([ada.id])
  })
})

siteTest("a restore over the same site suspends nobody, and brings back no removed passkey", function* () {
  const [ada, key] = [yield* join("Ada", "editor"), authenticator()]
  yield* key.addTo(ada.ask)
  const source = yield* upload(yield* backUp)
  yield* ada.ask("DELETE", `/api/admin/me/passkeys/${key.id}`)
  expect(yield* run("/restore/replace", { source, confirm: "replace" })).not.toHaveProperty("suspended")
  expect([yield* signIn(ada), yield* statusOf(key.signIn(browser()))]).toEqual([200, 401])
})

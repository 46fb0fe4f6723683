import { expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { tendAdminToken } from "../../src/programs/site/people/rotation.ts"
import { SiteConfig } from "../../src/services/site/SiteConfig.ts"
import { query } from "../support/backup.ts"
import { browser, join, password, tokenIn } from "../support/people.ts"
import { admin, createPost, send, siteTest, visit } from "../support/site.ts"

const next = "the-next-admin-token-0123456789abcdef"
const rotate = SiteConfig.useSync((config) => Object.assign(config, { adminToken: Redacted.make(next) }))
const statusWith = (token) => Effect.map(send("GET", "/me", undefined, token), ({ status }) => status)
const wanted = { name: "Script", permissions: ["read", "write", "publish", "others"] }

siteTest("a new SITE_ADMIN_TOKEN ends the old one's tokens and links at once, and no person's", function* () {
  const ada = yield* join("Ada", "admin")
  const hers = (yield* ada.ask("POST", "/api/admin/tokens", wanted)).json.token
  const { token } = yield* admin("POST", "/tokens", wanted)
  const link = yield* admin("POST", "/recover-admin", { email: "mallory@example.org" })
  yield* rotate
  expect([yield* statusWith(token), yield* statusWith(hers)]).toEqual([401, 200])
  expect((yield* browser()("POST", "/api/auth/link", { token: tokenIn(link), password })).status).toBe(401)
})

siteTest("the keeper holds their schedules and ends preview links, and spares what the new one made", function* () {
  const { token } = yield* admin("POST", "/tokens", wanted)
  const post = yield* createPost("Rye")
  yield* admin("POST", `/documents/${post.id}/schedule`, { at: "2030-01-01" }, token)
  const { url } = yield* admin("POST", `/documents/${post.id}/preview-links`)
  yield* rotate
  yield* tendAdminToken.run
  expect((yield* visit(url)).status).toBe(404)
  expect(yield* admin("GET", `/documents/${post.id}`, undefined, next)).toMatchObject({ held: true })

  const fresh = yield* admin("POST", "/tokens", wanted, next)
  yield* tendAdminToken.run
  expect(yield* statusWith(fresh.token)).toBe(200)
})

siteTest("tokens from before the admin token was first seen go on working", function* () {
  const { token } = yield* admin("POST", "/tokens", wanted)
  yield* query("UPDATE site_state SET admin_token_hash = NULL")
  expect(yield* statusWith(token)).toBe(200)
  yield* tendAdminToken.run
  expect(yield* statusWith(token)).toBe(200)
})

import { scryptSync } from "node:crypto"
import { describe, expect, it } from "@effect/vitest"
import { Password } from "effect/crypto/Password"
import * as SecureRandom from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as TestClock from "effect/testing/TestClock"
import { Seam } from "../../src/layers/memory/Seam.ts"
import * as Passwords from "../../src/layers/crypto/site/Passwords.ts"
import { Database } from "../../src/layers/sql/Database.ts"
import { browser, join, password, tokenIn } from "../support/people.ts"
import { admin, adminToken, createPost, origin, send, siteTest, visit } from "../support/site.ts"

const statusOf = (request) => Effect.map(request, ({ status }) => status)
const isSignedIn = (ask) => Effect.map(statusOf(ask("GET", "/api/admin/me")), (status) => status === 200)
const signIn = (email, typed = password, address = "192.0.2.1") =>
  browser(address)("POST", "/api/auth/sign-in", { email, password: typed })
const follow = (link, more = { password }) => browser()("POST", "/api/auth/link", { token: tokenIn(link), ...more })
const together = (count, each) =>
  Effect.all(
    Array.from({ length: count }, (_, n) => each(n)),
    { concurrency: "unbounded" },
  )

describe("setup", () => {
  const ada = { email: " Ada@Example.org", name: "Ada", password, title: "Crumbs" }
  const setUp = (token, more = {}) => browser()("POST", "/api/auth/setup", { ...ada, token, ...more })

  siteTest("needs the admin token, happens once, sets the title, and leaves the origin to SITE_ORIGIN", function* () {
    for (const token of ["", "guess"]) expect(yield* statusOf(setUp(token))).toBe(401)
    expect((yield* visit("/api/auth/setup")).json).toEqual({ needed: true })
    const replies = yield* together(3, (n) => setUp(adminToken, { email: `Ada${n}@Example.org` }))
    expect(replies.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409, 409])
    expect((yield* visit("/api/auth/setup")).json).toEqual({ needed: false })
    expect(yield* admin("GET", "/settings")).toMatchObject({ title: "Crumbs", origin: "" })
    const { people } = yield* admin("GET", "/people")
    expect(people).toMatchObject([{ role: "admin", email: expect.stringMatching(/^ada\d@example.org$/) }])
    expect((yield* admin("GET", "/history?type=setting&id=title")).versions[0].actor).toBe(people[0].id)
  })

  siteTest("takes a setup link instead, and no other kind", function* () {
    const invitation = yield* admin("POST", "/people", { email: "b@example.org", role: "author" })
    expect(yield* statusOf(setUp(tokenIn(invitation)))).toBe(401)
    const link = yield* admin("POST", "/recover-admin", {})
    expect(link.url).toMatch(/^https:\/\/site.example\/admin\/#\/link\?token=[0-9a-f]{64}$/)
    expect(yield* statusOf(follow(link))).toBe(400)
    expect(yield* statusOf(setUp(tokenIn(link), { origin: "https://crumbs.example" }))).toBe(200)
    expect((yield* admin("GET", "/settings")).origin).toBe("https://crumbs.example")
    expect(yield* statusOf(setUp(tokenIn(link)))).toBe(401)
  })

  siteTest("a short password is refused without being repeated", function* () {
    const { status, text } = yield* setUp(adminToken, { password: "tartlet" })
    expect([status, text.includes("tartlet"), text.includes("12 to 1000")]).toEqual([400, false, true])
  })
})

describe("signing in", () => {
  siteTest("gives a cookie that scripts cannot read, until sign-out or thirty days", function* () {
    const { email, ask } = yield* join("Ada", "editor")
    const second = browser()
    const reply = yield* second("POST", "/api/auth/sign-in", { email: "ADA@example.org ", password })
    expect(reply.json).toMatchObject({ name: "Ada", person: { email, role: "editor" } })
    expect(reply.headers.get("set-cookie")).toMatch(
      /^__Host-.*; Max-Age=2592000; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
    )
    const { cookie } = second
    yield* second("POST", "/api/auth/sign-out")
    second.cookie = cookie
    expect([yield* isSignedIn(second), yield* isSignedIn(ask)]).toEqual([false, true])
    yield* TestClock.adjust("30 days")
    expect(yield* isSignedIn(ask)).toBe(false)
  })

  siteTest("a wrong password, an unknown email and an open invitation are refused alike", function* () {
    const { email } = yield* join("Ada", "admin")
    yield* admin("POST", "/people", { email: "b@example.org", role: "admin" })
    const replies = [yield* signIn(email, "wrong"), yield* signIn("c@example.org"), yield* signIn("b@example.org", "")]
    expect(new Set(replies.map(({ status, text }) => status + text)).size).toBe(1)
    expect(replies[0].status).toBe(401)
  })

  siteTest("a cookie changes nothing unless the request comes from the site's own pages", function* () {
    const { ask, email } = yield* join("Ada", "admin")
    const foreign = [{ origin: "https://other.example" }, { origin: "null" }, { "sec-fetch-site": "same-site", origin }]
    for (const headers of [...foreign, {}]) {
      expect(yield* statusOf(ask("PATCH", "/api/admin/settings", { title: "No" }, headers))).toBe(403)
    }
    for (const headers of foreign) {
      expect(yield* statusOf(ask("POST", "/api/auth/sign-in", { email, password }, headers))).toBe(403)
      expect(yield* statusOf(ask("POST", "/api/auth/sign-out", undefined, headers))).toBe(403)
    }
    const own = { "sec-fetch-site": "same-origin" }
    expect(yield* statusOf(ask("PATCH", "/api/admin/settings", { title: "Yes" }, own))).toBe(200)
  })

  siteTest("one address gets ten tries, however fast, and holds up nobody else", function* () {
    const { email } = yield* join("Ada", "admin")
    const replies = yield* together(120, (n) => signIn(email, "wrong", `2001:db8::${n}`))
    expect(replies.filter(({ status }) => status === 401)).toHaveLength(10)
    expect((yield* signIn(email, password, "2001:db8:0:0:1::1")).json).toMatchObject({ retryAfterSeconds: 900 })
    expect(yield* statusOf(signIn(email, password, "198.51.100.7"))).toBe(200)
    yield* TestClock.adjust("15 minutes")
    for (let n = 0; n < 12; n++) expect(yield* statusOf(signIn(email, password, "2001:db8::1"))).toBe(200)
  })

  siteTest("one address cannot go through many accounts", function* () {
    const replies = yield* together(60, (n) => signIn(`p${n}@example.org`))
    expect(replies.filter(({ status }) => status === 429)).toHaveLength(10)
  })

  siteTest("many addresses spend an account's tries, but its owner's address and links still work", function* () {
    const { id, email } = yield* join("Ada", "admin", "192.0.2.9")
    yield* together(100, (n) => signIn(email, "wrong", `203.0.113.${n}`))
    expect(yield* statusOf(signIn(email, password, "192.0.2.1"))).toBe(429)
    expect(yield* statusOf(signIn(email, password, "192.0.2.9"))).toBe(200)
    expect(yield* statusOf(follow(yield* admin("POST", `/people/${id}/link`)))).toBe(200)
    expect(yield* statusOf(signIn(email, password, "192.0.2.1"))).toBe(200)
  })

  siteTest("a new password needs the old one, and signs out every other browser", function* () {
    const { email, ask } = yield* join("Ada", "author")
    const other = browser()
    yield* other("POST", "/api/auth/sign-in", { email, password })
    const change = (current) => ask("POST", "/api/admin/me/password", { current, password: "crème de la crème" })
    expect([yield* statusOf(change("wrong")), yield* statusOf(change(undefined))]).toEqual([400, 400])
    expect(yield* statusOf(change(password))).toBe(204)
    expect([yield* isSignedIn(ask), yield* isSignedIn(other)]).toEqual([true, false])
    expect(yield* statusOf(signIn(email))).toBe(401)
    expect(yield* statusOf(signIn(email, "crème de la crème".normalize("NFD")))).toBe(200)
  })

  it.effect("a hash is plain salted scrypt, within the cost that hosted Workers allow", () =>
    Effect.gen(function* () {
      const { hash, verify } = yield* Password
      const stored = yield* hash(password)
      const [, , cost, salt, key] = stored.split("$")
      expect(cost).toBe("ln=14,r=8,p=5")
      const { ln, r, p } = Passwords.productionCost
      expect(2 ** ln * r * p).toBeLessThanOrEqual(2 ** 20)
      expect(scryptSync(password, Buffer.from(salt, "base64"), 32, { N: 2 ** ln, r, p })).toEqual(
        Buffer.from(key, "base64"),
      )
      expect(yield* verify(password, "damaged")).toBe(false)
    }).pipe(Effect.provide(Layer.provide(Passwords.layer(Passwords.productionCost), SecureRandom.layerWebCrypto))),
  )
})

describe("links", () => {
  siteTest("an invitation can be read many times and used once, even in a race", function* () {
    const link = yield* admin("POST", "/people", { email: "ada@example.org", role: "author" })
    const read = () => browser()("POST", "/api/auth/link/read", { token: tokenIn(link) })
    expect((yield* read()).json).toEqual({ purpose: "invitation", person: { email: "ada@example.org", name: "ada" } })
    expect(yield* statusOf(follow(link, {}))).toBe(400)
    const used = (yield* together(4, () => follow(link, { password, name: "Ada" }))).filter(
      ({ status }) => status === 200,
    )
    expect(used.map(({ json }) => json.name)).toEqual(["Ada"])
    expect(yield* statusOf(read())).toBe(401)
    expect(yield* statusOf(send("POST", "/people", { email: "ADA@example.org", role: "admin" }))).toBe(409)
  })

  siteTest("a reset lasts a day, replaces the one before, and ends old sign-ins", function* () {
    const { id, ask } = yield* join("Ada", "editor")
    const reset = () => admin("POST", `/people/${id}/link`)
    const [replaced, expired] = [yield* reset(), yield* reset()]
    expect(yield* statusOf(follow(replaced))).toBe(401)
    yield* TestClock.adjust("1 day")
    expect([yield* statusOf(follow(expired)), yield* isSignedIn(ask)]).toEqual([401, true])
    expect([yield* statusOf(follow(yield* reset())), yield* isSignedIn(ask)]).toEqual([200, false])
  })

  siteTest("links made by an admin end when they stop being one", function* () {
    const [ada, bea] = [yield* join("Ada", "admin"), yield* join("Bea", "admin")]
    const { json: link } = yield* bea.ask("POST", `/api/admin/people/${ada.id}/link`)
    yield* admin("PATCH", `/people/${bea.id}`, { role: "editor" })
    expect(yield* statusOf(follow(link))).toBe(401)
  })

  siteTest("recover-admin resets the first admin, or makes the one named; only dev signs in by link", function* () {
    const [ada, bea] = [yield* join("Ada", "admin"), yield* join("Bea", "author")]
    expect(yield* admin("POST", "/recover-admin", {})).toMatchObject({ purpose: "reset", person: { id: ada.id } })
    for (const email of [bea.email, "new@example.org"]) {
      const link = yield* admin("POST", "/recover-admin", { email })
      expect((yield* follow(link)).json.person).toMatchObject({ email, role: "admin" })
    }
    expect(yield* statusOf(send("POST", "/local-sign-in"))).toBe(404)
  })
})

describe("managing people", () => {
  siteTest("the last admin stays, whoever is only invited and however two of them race", function* () {
    const ada = yield* join("Ada", "admin")
    yield* admin("POST", "/people", { email: "invited@example.org", role: "admin" })
    expect((yield* send("DELETE", `/people/${ada.id}`)).json.message).toMatch(/^Ada is the last admin/)
    expect(yield* statusOf(send("PATCH", `/people/${ada.id}`, { role: "editor" }))).toBe(409)
    const bea = yield* join("Bea", "admin")
    const replies = yield* together(2, (n) =>
      n === 0 ? send("DELETE", `/people/${ada.id}`) : send("PATCH", `/people/${bea.id}`, { role: "author" }),
    )
    expect(replies.filter(({ status }) => status === 409)).toHaveLength(1)
  })

  siteTest("a removed person is shut out at once, keeps their name in history, and frees their email", function* () {
    const [ada, bea] = [yield* join("Ada", "editor"), yield* join("Bea", "author")]
    const { token } = (yield* ada.ask("POST", "/api/admin/tokens", { name: "CI", permissions: ["write"] })).json
    const post = yield* admin("POST", "/documents", { collection: "posts" }, token)
    yield* admin("DELETE", `/people/${ada.id}`)
    expect(yield* isSignedIn(ada.ask)).toBe(false)
    expect([yield* statusOf(send("GET", "/me", undefined, token)), yield* statusOf(signIn(ada.email))]).toEqual([
      401, 401,
    ])
    const { names } = (yield* bea.ask("GET", "/api/admin/names")).json
    expect([names[post.updatedBy], names[(yield* createPost("A")).updatedBy], names.system]).toEqual([
      "Ada",
      "Admin token",
      "Pawl",
    ])
    expect((yield* join("Ada", "author")).id).not.toBe(ada.id)
  })
})

describe("tokens", () => {
  const mint = ({ ask }, permissions, more = {}) =>
    ask("POST", "/api/admin/tokens", { name: "CI", permissions, ...more })

  siteTest("never have more than their owner's role has now", function* () {
    const ada = yield* join("Ada", "editor")
    expect(yield* statusOf(mint(ada, ["read", "backup"]))).toBe(403)
    const { token } = (yield* mint(ada, ["read", "organize"])).json
    expect(yield* admin("GET", "/me", undefined, token)).toMatchObject({
      id: ada.id,
      permissions: ["read", "organize"],
    })
    yield* admin("PATCH", `/people/${ada.id}`, { role: "author" })
    expect((yield* admin("GET", "/me", undefined, token)).permissions).toEqual(["read"])
  })

  siteTest("expire, and are seen and revoked only by their owner and admins", function* () {
    const [ada, bea] = [yield* join("Ada", "author"), yield* join("Bea", "editor")]
    const [kept, brief] = [(yield* mint(ada, ["read"])).json, (yield* mint(ada, ["read"], { expiresInDays: 1 })).json]
    const works = ({ token }) => Effect.map(statusOf(send("GET", "/me", undefined, token)), (status) => status === 200)
    expect(yield* works(brief)).toBe(true)
    yield* TestClock.adjust("1 day")
    expect([yield* works(brief), yield* works(kept)]).toEqual([false, true])
    expect((yield* bea.ask("GET", "/api/admin/tokens")).json.tokens).toEqual([])
    expect(yield* statusOf(bea.ask("DELETE", `/api/admin/tokens/${kept.id}`))).toBe(404)
    expect((yield* admin("GET", "/tokens")).tokens.find(({ id }) => id === brief.id).usedAt).toBe(
      "2027-01-04T09:00:00.000Z",
    )
    yield* ada.ask("DELETE", `/api/admin/tokens/${kept.id}`)
    expect(yield* works(kept)).toBe(false)
  })

  siteTest("no secret is stored as it was given", function* () {
    const ada = yield* join("Ada", "admin")
    const link = yield* admin("POST", `/people/${ada.id}/link`)
    const secrets = [password, tokenIn(link), (yield* mint(ada, ["read"])).json.token, ada.ask.cookie.split("=")[1]]
    const { sql, all } = yield* Database
    for (const table of ["users", "sign_ins", "links", "api_tokens", "sign_in_attempts"]) {
      const rows = yield* all(sql`SELECT * FROM ${sql(table)}`)
      expect(rows).not.toEqual([])
      for (const secret of secrets) expect(JSON.stringify(rows)).not.toContain(secret)
    }
  })

  siteTest("SITE_ADMIN_TOKEN is known without asking storage", function* () {
    const { calls } = yield* (yield* Seam).record(admin("GET", "/me"))
    expect(calls).toEqual([])
  })
})

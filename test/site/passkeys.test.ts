import { describe, expect } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { authenticator } from "../support/authenticator.ts"
import { addFile } from "../support/backup.ts"
import { browser, join, password, tokenIn } from "../support/people.ts"
import { admin, createPost, origin, send, siteTest } from "../support/site.ts"

const statusOf = (reply) => Effect.map(reply, ({ status }) => status)
const works = (ask) => Effect.map(ask("GET", "/api/admin/documents"), ({ status }) => status === 200)
const withPassword = (ask, { email }) => ask("POST", "/api/auth/sign-in", { email, password })
const require = ({ ask }, required = true) => ask("PUT", "/api/admin/passkey-policy", { required })

const withPasskey = Effect.fnUntraced(function* (name, role) {
  const [person, key] = [yield* join(name, role), authenticator()]
  expect(yield* statusOf(key.addTo(person.ask))).toBe(201)
  return { ...person, key }
})

describe("a passkey", () => {
  siteTest("signs its person in, until they remove it, which ends what it signed in", function* () {
    const [ada, phone] = [yield* withPasskey("Ada", "author"), browser()]
    expect((yield* ada.key.signIn(phone)).json).toMatchObject({ id: ada.id })
    expect(yield* works(phone)).toBe(true)
    const bea = yield* join("Bea", "admin")
    expect(yield* statusOf(bea.ask("DELETE", `/api/admin/me/passkeys/${ada.key.id}`))).toBe(404)
    expect(yield* statusOf(ada.key.addTo(bea.ask))).toBe(409)

    yield* ada.ask("DELETE", `/api/admin/me/passkeys/${ada.key.id}`)
    expect([yield* works(phone), yield* works(ada.ask)]).toEqual([false, true])
    expect(yield* statusOf(ada.key.signIn(phone))).toBe(401)
  })

  siteTest("may be an RSA key, and may give a signature whose integers are short or long", function* () {
    const [ada, rsa] = [yield* withPasskey("Ada", "author"), authenticator(-257)]
    yield* rsa.addTo(ada.ask)
    expect(yield* statusOf(rsa.signIn(browser()))).toBe(200)
    for (const length of [31, 32, 33]) {
      for (const until of [(der) => der[3] === length, (der) => der[5 + der[3]] === length]) {
        expect(yield* statusOf(ada.key.signIn(browser(), { until }))).toBe(200)
      }
    }
  })

  siteTest("is refused from another origin, without a PIN, or with another key's signature", function* () {
    const [{ key }, ask] = [yield* withPasskey("Ada", "author"), browser()]
    expect(yield* statusOf(key.signIn(ask, { at: "https://site.example.net" }))).toBe(401)
    expect(yield* statusOf(key.signIn(ask, { verified: false }))).toBe(401)
    const { challenge, options } = (yield* ask("POST", "/api/auth/passkey/options")).json
    for (const credential of [
      { ...authenticator().get(options), id: key.id, rawId: key.id },
      { id: key.id },
      null,
      7,
    ]) {
      expect(yield* statusOf(ask("POST", "/api/auth/passkey", { challenge, credential }))).toBe(401)
    }
    expect(ask.cookie).toBe("")
  })

  siteTest("answers a challenge once, in time, and only one that the site gave", function* () {
    const { key } = yield* withPasskey("Ada", "author")
    const offer = Effect.map(browser()("POST", "/api/auth/passkey/options"), ({ json }) => json.options)
    const answer = (options) =>
      statusOf(browser()("POST", "/api/auth/passkey", { challenge: options.challenge, credential: key.get(options) }))
    const [first, second] = [yield* offer, yield* offer]
    expect(new Set(yield* Effect.all([answer(first), answer(first)], { concurrency: 2 }))).toEqual(new Set([200, 409]))
    expect(yield* answer({ ...first, challenge: "bWluZQ" })).toBe(409)
    yield* TestClock.adjust("10 minutes")
    expect(yield* answer(second)).toBe(409)
  })

  siteTest("cannot be added with an old sign-in, even after a change of password", function* () {
    const ada = yield* join("Ada", "author")
    yield* TestClock.adjust("1 hour")
    yield* ada.ask("POST", "/api/admin/me/password", { current: password, password })
    expect((yield* authenticator().addTo(ada.ask)).json.reason).toEqual({ _tag: "SignInAgain" })
    yield* withPassword(ada.ask, ada)
    expect(yield* statusOf(authenticator().addTo(ada.ask))).toBe(201)
  })

  siteTest("has its challenges bounded for each address", function* () {
    const offer = (address) => statusOf(browser(address)("POST", "/api/auth/passkey/options"))
    for (let count = 0; count < 100; count++) yield* offer("192.0.2.9")
    expect([yield* offer("192.0.2.9"), yield* offer("192.0.2.10")]).toEqual([429, 200])
  })
})

describe("requiring passkeys", () => {
  siteTest("needs an admin who has used one", function* () {
    const ada = yield* join("Ada", "admin")
    yield* withPasskey("Bea", "editor")
    expect(yield* statusOf(require(ada))).toBe(409)
    expect(yield* statusOf(send("PUT", "/passkey-policy", { required: true }))).toBe(409)
    yield* authenticator().addTo(ada.ask)
    expect((yield* require(ada)).json.required).toBe(true)
    expect(yield* works(ada.ask)).toBe(true)
  })

  siteTest("shuts out the password of someone who has a passkey, and keeps their last one", function* () {
    const [ada, laptop] = [yield* withPasskey("Ada", "admin"), browser()]
    yield* withPassword(laptop, ada)
    yield* require(ada)
    expect(yield* statusOf(authenticator().addTo(laptop))).toBe(401)
    expect((yield* withPassword(laptop, ada)).json.message).toMatch(/requires your passkey/)
    expect(yield* statusOf(ada.ask("DELETE", `/api/admin/me/passkeys/${ada.key.id}`))).toBe(409)
    yield* ada.ask("POST", "/api/admin/me/password", { current: password, password: `${password}!` })
    expect(yield* works(ada.ask)).toBe(true)
  })

  siteTest("lets someone who has none do nothing but add one", function* () {
    const file = yield* addFile("plan.txt", "Plan")
    yield* createPost("Draft", { fields: { body: file.url } })
    const bea = yield* join("Bea", "editor")
    yield* require(yield* withPasskey("Ada", "admin"))
    expect((yield* bea.ask("GET", "/api/admin/me")).json.mustAddPasskey).toBe(true)
    expect([yield* works(bea.ask), yield* statusOf(bea.ask("GET", file.url))]).toEqual([false, 404])
    expect(yield* statusOf(bea.ask("POST", "/api/admin/tokens", { name: "A", permissions: ["read"] }))).toBe(401)
    yield* authenticator().addTo(bea.ask)
    expect([yield* works(bea.ask), yield* statusOf(bea.ask("GET", file.url))]).toEqual([true, 200])
  })

  siteTest("leaves the last admin a way back in, by which the lost passkey stops working", function* () {
    const [ada, ask] = [yield* withPasskey("Ada", "admin"), browser()]
    yield* require(ada)
    yield* ask("POST", "/api/auth/link", { token: tokenIn(yield* admin("POST", "/recover-admin", {})), password })
    yield* authenticator().addTo(ask)
    expect([yield* works(ask), yield* statusOf(ada.key.signIn(browser()))]).toEqual([true, 401])
  })
})

siteTest("people see and end their own sign-ins, and an admin anyone's", function* () {
  const [ada, bea, phone, tablet] = [
    yield* join("Ada", "author"),
    yield* join("Bea", "author"),
    browser("192.0.2.7"),
    browser(),
  ]
  const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Version/18.0 Safari/604.1"
  yield* phone("POST", "/api/auth/sign-in", { email: ada.email, password }, { origin, "user-agent": iPhone })
  yield* TestClock.adjust("2 hours")
  yield* withPassword(tablet, ada)
  const { signIns } = (yield* ada.ask("GET", "/api/admin/me/sign-ins")).json
  const onPhone = signIns.find(({ address }) => address === "192.0.2.7")
  expect(onPhone).toMatchObject({ device: "Safari on iPhone", method: "password", current: false })
  expect([signIns.length, signIns.filter(({ current }) => current).length]).toEqual([3, 1])

  const allWork = Effect.forEach([ada.ask, phone, tablet, bea.ask], works)
  expect(yield* statusOf(bea.ask("DELETE", `/api/admin/me/sign-ins/${onPhone.id}`))).toBe(404)
  yield* ada.ask("DELETE", `/api/admin/me/sign-ins/${onPhone.id}`)
  expect(yield* allWork).toEqual([true, false, true, true])
  yield* ada.ask("DELETE", "/api/admin/me/sign-ins")
  expect(yield* allWork).toEqual([true, false, false, true])
  yield* admin("DELETE", `/people/${ada.id}/sign-ins`)
  expect(yield* allWork).toEqual([false, false, false, true])
})

/** People of the in-memory site, each with a browser of their own. */
import { assert } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { admin, origin, visit } from "./site.ts"

export const password = "seven turns of puff"

export const tokenIn = ({ url }) => new URLSearchParams(new URL(url).hash.split("?")[1]).get("token")

/** Keeps its cookie, and sends requests as one of the site's own pages would. */
export const browser = (address = "192.0.2.1") => {
  const self = Effect.fnUntraced(function* (method, path, body, headers = { origin }) {
    const reply = yield* visit(path, {
      method,
      headers: { cookie: self.cookie, "cf-connecting-ip": address, "content-type": "application/json", ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    })
    self.cookie = reply.headers.get("set-cookie")?.split(";")[0] ?? self.cookie
    return reply
  })
  self.cookie = ""
  return self
}

/** Invites someone, who follows the link. `ask` is their browser. */
export const join = Effect.fnUntraced(function* (name, role, address) {
  const email = `${name.toLowerCase()}@example.org`
  const link = yield* admin("POST", "/people", { email, name, role })
  const ask = browser(address)
  const reply = yield* ask("POST", "/api/auth/link", { token: tokenIn(link), password })
  assert.strictEqual(reply.status, 200, reply.text)
  return { id: reply.json.id, email, ask }
})

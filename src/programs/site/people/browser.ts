/** A sign-in as a browser holds it: a cookie that only the site's own pages can put to use. */
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import { Forbidden } from "../../../services/platform/Refusals.ts"
import { SignIns } from "../../../services/site/SignIns.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"
import { hashOf, newSecret } from "./secrets.ts"

const lifetime = Duration.days(30)

/** The prefix keeps a neighbouring subdomain from setting it. It needs HTTPS, which `pawl dev` has not. */
const cookieName = SiteConfig.useSync(({ local }) => (local ? "pawl-sign-in" : "__Host-pawl-sign-in"))

const setCookie = Effect.fnUntraced(function* (value: string, maxAge: Duration.Duration) {
  const cookie = HttpApiSecurity.apiKey({ in: "cookie", key: yield* cookieName })
  const secure = !(yield* SiteConfig).local
  yield* HttpApiBuilder.securitySetCookie(cookie, value, { secure, maxAge, path: "/", sameSite: "lax" })
})

export const clearCookie = setCookie("", Duration.zero)

/** The hash of this request's cookie, if it has one. */
export const presentedSignIn = Effect.gen(function* () {
  const secret = (yield* HttpServerRequest).cookies[yield* cookieName]
  return secret ? yield* hashOf(secret) : undefined
})

/** Commit the write, then hand the cookie over. */
export const newSignIn = Effect.fnUntraced(function* (personId: string) {
  const { secret, hash } = yield* newSecret()
  const now = yield* Clock.currentTimeMillis
  const write = (yield* SignIns).begin(hash, personId, now, now + Duration.toMillis(lifetime))
  return { write, handOver: setCookie(secret, lifetime) }
})

export const requestOrigin = HttpServerRequest.useSync(({ originalUrl }) => new URL(originalUrl).origin)

/** Browsers say where a request comes from, in headers that no page can set. Other clients say nothing. */
const requestSource = Effect.gen(function* () {
  const { "sec-fetch-site": site, origin } = (yield* HttpServerRequest).headers
  if (site === undefined && origin === undefined) return "unsaid"
  return (site === undefined ? origin === (yield* requestOrigin) : site === "same-origin") ? "own" : "foreign"
})

const refuse = Effect.fnUntraced(function* () {
  return yield* new Forbidden({ message: `Only pages of ${yield* requestOrigin} may make this request.` })
})

/** For a change that a cookie vouches for. */
export const requireOwnPage = Effect.flatMap(requestSource, (source) => (source === "own" ? Effect.void : refuse()))

/** For signing in and out, which another site could otherwise do to its visitors. */
export const refuseForeignPage = Effect.flatMap(requestSource, (source) =>
  source === "foreign" ? refuse() : Effect.void,
)

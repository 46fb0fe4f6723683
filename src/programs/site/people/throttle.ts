/**
 * Limits password attempts. Strangers can use up an account's limit, so it does not apply to an IP address from which
 * that person has signed in before, and links are never throttled. Nobody can be locked out for good.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import { dayMs, minuteMs } from "../../../lib/platform/Durations.ts"
import { sha256 } from "../../../lib/site/backup/Hashes.ts"
import { Batch } from "../../../services/platform/Batch.ts"
import { TooManyAttempts } from "../../../services/site/api/PeopleApi.ts"
import { type Allowance, SignIns } from "../../../services/site/SignIns.ts"

const knownForMs = 90 * dayMs

/** One IPv6 subscriber has a whole /64. */
const networkOf = (address: string): string => {
  if (!address.includes(":")) return address
  const [before = [], after = []] = address.split("::").map((half) => half.split(":").filter(Boolean))
  const omitted = Array.from({ length: 8 - before.length - after.length }, () => "0")
  return [...before, ...omitted, ...after].slice(0, 4).join(":")
}

const requestNetwork = HttpServerRequest.useSync(({ headers }) => sha256(networkOf(headers["cf-connecting-ip"] ?? "")))

const allowancesFor = Effect.fnUntraced(function* (email: string) {
  const address = yield* requestNetwork
  // Hashed, because people sometimes type their password into the email box.
  const account = sha256(email)
  const known = `known:${account}:${address}`
  const allowances: ReadonlyArray<Allowance> = [
    { key: `pair:${account}:${address}`, attempts: 10, windowMs: 15 * minuteMs },
    { key: `address:${address}`, attempts: 50, windowMs: 15 * minuteMs },
    { key: `account:${account}`, attempts: 100, windowMs: 60 * minuteMs, waivedBy: known },
  ]
  return { allowances, known }
})

const spend = Effect.fnUntraced(function* (allowances: ReadonlyArray<Allowance>, explain: (wait: string) => string) {
  const now = yield* Clock.currentTimeMillis
  yield* (yield* Batch).write((yield* SignIns).spend(allowances, now)).pipe(
    Effect.catchTag("GuardFailed", ({ detail }) => {
      const waitMs = Number(detail) - now
      const message = explain(`${Math.ceil(waitMs / minuteMs)} min`)
      return new TooManyAttempts({ message, retryAfterSeconds: Math.ceil(waitMs / 1000) })
    }),
  )
})

/** Bounds a request by which a stranger makes the site store or fetch something. */
export const throttleStranger = Effect.fnUntraced(function* (kind: string, attempts: number) {
  const allowance = { key: `${kind}:${yield* requestNetwork}`, attempts, windowMs: 15 * minuteMs }
  yield* spend([allowance], (wait) => `Too many requests from this address. Try again in ${wait}.`)
})

/**
 * Counts the attempt before the password is checked, so that many at once get no more than their share.
 * Gives the write that goes with a right password.
 */
export const spendAttempt = Effect.fnUntraced(function* (email: string) {
  const { allowances, known } = yield* allowancesFor(email)
  yield* spend(allowances, (wait) => `Too many wrong passwords. Try again in ${wait}, or ask an admin for a link.`)
  return (yield* SignIns).refund(allowances, known, (yield* Clock.currentTimeMillis) + knownForMs)
})

/** The write that makes this request's address a known one for the person. */
export const knowAddress = Effect.fnUntraced(function* (email: string) {
  const { known } = yield* allowancesFor(email)
  return (yield* SignIns).refund([], known, (yield* Clock.currentTimeMillis) + knownForMs)
})

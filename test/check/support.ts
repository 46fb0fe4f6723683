import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Redacted from "effect/Redacted"
import { checkWorker } from "../../src/programs/cli/check/checkWorker.ts"

/** A Worker's checks, by name, with `fetch` as the way to it. */
export const checksOf = (worker, { url, token, fetch, quick = false }) =>
  checkWorker(worker, { url, token: Redacted.make(token) }, quick).pipe(
    Effect.map((checks) => Object.fromEntries(checks.map((check) => [check.name, check]))),
    Effect.provide(FetchHttpClient.layer),
    Effect.provideService(FetchHttpClient.Fetch, (address, init) => fetch(new Request(address, init))),
  )

export const statuses = (checks) => Object.fromEntries(Object.values(checks).map(({ name, status }) => [name, status]))

/** Each with what was seen. A failure that gives no advice is left out, and so fails the test that expects it. */
export const failures = (checks) =>
  Object.fromEntries(
    Object.values(checks).flatMap(({ name, status, detail, advice }) =>
      status === "failed" && advice ? [[name, detail]] : [],
    ),
  )

/** Lets time pass, a second at a time, until the promise settles. */
export const within = async (minutes, promise, passSecond) => {
  let hasEnded = false
  void promise.catch(() => {}).then(() => (hasEnded = true))
  for (let second = 0; !hasEnded; second++) {
    if (second > minutes * 60) throw new Error(`It took more than ${minutes} minutes.`)
    await passSecond()
  }
  return promise
}

/** The first request for each route arrives, and its reply is cut off or never comes. The very first is let through. */
export const losingReplies = (fetch, how) => {
  const seen = new Set()
  return async (request) => {
    const route = request.method + new URL(request.url).pathname
    const isLost = seen.size > 0 && !seen.has(route)
    seen.add(route)
    const reply = await fetch(request)
    if (!isLost) return reply
    return how === "cut off" ? Promise.reject(new Error("other side closed")) : new Promise(() => {})
  }
}

/** Fetching a file that an export or an install names. Someone else chose the address, so it may lead only to the public internet. */
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { isLoopback, isPublicName, isSecureAddress } from "../../../../../lib/site/HostNames.ts"
import { SiteConfig } from "../../../../../services/site/SiteConfig.ts"

export class NotFetched extends Schema.TaggedError<NotFetched>()("NotFetched", {
  message: Schema.String,
  /** Asking again may help. */
  retryable: Schema.Boolean,
}) {}

const maxRedirects = 5
/** A Worker's fetch sends none, and many hosts refuse a request without one. */
const userAgent = "pawl-site/1.0"
const refuse = (message: string, retryable = false) => new NotFetched({ message, retryable })

export const download = Effect.fnUntraced(function* (address: string, { secureOnly = false } = {}) {
  const client = HttpClient.withScope(yield* HttpClient.HttpClient)
  const { local } = yield* SiteConfig
  let url = URL.parse(address)
  for (let redirects = 0; redirects <= maxRedirects; redirects++) {
    if (url === null || !/^https?:$/.test(url.protocol)) return yield* refuse("It is not an http or https address.")
    if (!isPublicName(url.hostname) && !(local && isLoopback(url.hostname))) {
      return yield* refuse(`${url.hostname} is not a public host name.`)
    }
    if (secureOnly && !isSecureAddress(url, local)) return yield* refuse(`${url.origin} is not HTTPS.`)
    const { host } = url
    const reply = yield* client.get(url.href, { headers: { "user-agent": userAgent } }).pipe(
      Effect.provideService(FetchHttpClient.RequestInit, { redirect: "manual" }),
      Effect.mapError(() => refuse(`${host} could not be reached.`, true)),
      Effect.timeoutOrElse({ duration: "30 seconds", orElse: () => refuse(`${host} did not answer in 30 seconds.`) }),
    )
    const { status, headers } = reply
    if (status >= 300 && status < 400 && headers.location !== undefined) url = URL.parse(headers.location, url.href)
    else if (status !== 200) return yield* refuse(`${host} answered ${status}.`, status === 429 || status >= 500)
    // A parked domain, or a site's own "not found" page, answers everything with 200.
    else if (headers["content-type"]?.startsWith("text/html")) return yield* refuse(`${host} answered with a web page.`)
    else return Stream.mapError(reply.stream, () => refuse(`${host} broke off.`, true))
  }
  return yield* refuse(`It redirects more than ${maxRedirects} times.`)
})

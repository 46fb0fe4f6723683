import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import { createRemoteJWKSet, customFetch, errors, jwtVerify } from "jose"
import { AccessTokens } from "../../../services/cron/AccessTokens.ts"
import { Unauthorized, Unavailable } from "../../../services/platform/Refusals.ts"

/** Any other error means that the team's keys could not be had, which says nothing about the token. */
const faultsOfToken = [
  errors.JWTExpired,
  errors.JWTClaimValidationFailed,
  errors.JWTInvalid,
  errors.JWSInvalid,
  errors.JWSSignatureVerificationFailed,
  errors.JWKSNoMatchingKey,
  errors.JWKSMultipleMatchingKeys,
  errors.JOSEAlgNotAllowed,
  errors.JOSENotSupported,
]

const refusalOf = (error: unknown): Unauthorized | Unavailable =>
  error instanceof Error && faultsOfToken.some((fault) => error instanceof fault)
    ? new Unauthorized({ message: `The token from Cloudflare Access is not valid here: ${error.message}.` })
    : new Unavailable({ message: "The keys of the Cloudflare Access team could not be fetched." })

export const layer: Layer.Layer<AccessTokens> = Layer.effect(
  AccessTokens,
  Effect.map(FetchHttpClient.Fetch, (fetch) => {
    // A key set keeps its keys for ten minutes, and fetches them again when it meets a new one, as after a rotation.
    const keySets = new Map<string, ReturnType<typeof createRemoteJWKSet>>()
    const keysOf = (issuer: string) => {
      const keys =
        keySets.get(issuer) ??
        createRemoteJWKSet(new URL("/cdn-cgi/access/certs", issuer), { [customFetch]: (url, init) => fetch(url, init) })
      keySets.set(issuer, keys)
      return keys
    }
    return AccessTokens.of({
      verify: Effect.fnUntraced(function* (token, { issuer, audience }) {
        const currentDate = new Date(yield* Clock.currentTimeMillis)
        const checks = {
          issuer,
          audience,
          currentDate,
          algorithms: ["RS256"],
          requiredClaims: ["exp"],
          clockTolerance: 5,
        }
        const { payload } = yield* Effect.tryPromise({
          try: () => jwtVerify(token, keysOf(issuer), checks),
          catch: refusalOf,
        })
        if (typeof payload.email === "string") return payload.email.toLowerCase()
        return yield* new Unauthorized({ message: "An Access service token names nobody. Send a Pawl token with it." })
      }),
    })
  }),
)

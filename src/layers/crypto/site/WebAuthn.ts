/** WebAuthn by SimpleWebAuthn, which is evaluated only once a passkey is used. */
import { Buffer } from "node:buffer"
import type * as Library from "@simplewebauthn/server"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { messageOf } from "../../../lib/platform/ErrorMessage.ts"
import { type Ceremony, challengeLifetimeMs, NotVerified, WebAuthn } from "../../../services/site/WebAuthn.ts"
import type * as Calls from "./webAuthnLibrary.ts"

const using = <A>(call: (library: typeof Calls) => Promise<A>): Effect.Effect<A, NotVerified> =>
  Effect.flatMap(
    Effect.promise(() => import("./webAuthnLibrary.ts")),
    (library) =>
      Effect.tryPromise({ try: () => call(library), catch: (error) => new NotVerified({ message: messageOf(error) }) }),
  )

/** The library's options have keys that are undefined, which a reply may not. */
const asJson = (options: Effect.Effect<object, NotVerified>): Effect.Effect<unknown> =>
  Effect.map(Effect.orDie(options), (given) => JSON.parse(JSON.stringify(given)))

/** EdDSA, ES256 and RS256. */
const supportedAlgorithmIDs = [-8, -7, -257]

const bytesOf = (base64Url: string): Uint8Array<ArrayBuffer> => new Uint8Array(Buffer.from(base64Url, "base64url"))

const asked = ({ origin, challenge }: Ceremony) => ({
  rpID: new URL(origin).hostname,
  challenge: bytesOf(challenge),
  timeout: challengeLifetimeMs / 2,
})

// A passkey is all that a sign-in needs, so the authenticator must have checked a PIN, a face or a fingerprint.
const expected = ({ origin, challenge }: Ceremony) => ({
  expectedOrigin: origin,
  expectedRPID: new URL(origin).hostname,
  expectedChallenge: challenge,
  requireUserVerification: true,
})

export const layer = Layer.succeed(WebAuthn, {
  creationOptions: (ceremony, person, existing) =>
    using(({ generateRegistrationOptions }) =>
      generateRegistrationOptions({
        ...asked(ceremony),
        rpName: new URL(ceremony.origin).hostname,
        userID: new Uint8Array(Buffer.from(person.id)),
        userName: person.email,
        userDisplayName: person.name,
        excludeCredentials: existing.map(({ id }) => ({ id })),
        authenticatorSelection: { residentKey: "required", userVerification: "required" },
        supportedAlgorithmIDs,
      }),
    ).pipe(asJson),
  verifyCreation: (ceremony, answer) =>
    using(async ({ verifyRegistrationResponse }) => {
      const response = answer as Library.RegistrationResponseJSON
      const result = await verifyRegistrationResponse({ ...expected(ceremony), response, supportedAlgorithmIDs })
      if (!result.verified) throw new Error("The attestation is wrong")
      const { id, publicKey, counter } = result.registrationInfo.credential
      return { id, publicKey: Buffer.from(publicKey).toString("base64url"), counter }
    }),
  requestOptions: (ceremony) =>
    using(({ generateAuthenticationOptions }) =>
      generateAuthenticationOptions({ ...asked(ceremony), userVerification: "required" }),
    ).pipe(asJson),
  verifyAssertion: (ceremony, answer, { id, publicKey, counter }) =>
    using(async ({ verifyAuthenticationResponse }) => {
      const { verified, authenticationInfo } = await verifyAuthenticationResponse({
        ...expected(ceremony),
        response: answer as Library.AuthenticationResponseJSON,
        credential: { id, publicKey: bytesOf(publicKey), counter },
      })
      if (!verified) throw new Error("The signature is wrong")
      return authenticationInfo.newCounter
    }),
})

/**
 * WebAuthn by @passwordless-id/webauthn, which is evaluated only once a passkey is used. Pawl asks for no attestation,
 * and libraries that check one bring an X.509 parser of a tenth of the Worker's size.
 */
import { Buffer } from "node:buffer"
import type { server } from "@passwordless-id/webauthn"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { messageOf } from "../../../lib/platform/ErrorMessage.ts"
import { type Ceremony, challengeLifetimeMs, NotVerified, WebAuthn } from "../../../services/site/WebAuthn.ts"

const verifying = <A>(check: (library: typeof server) => Promise<A>): Effect.Effect<A, NotVerified> =>
  Effect.flatMap(
    Effect.promise(() => import("@passwordless-id/webauthn")),
    (library) =>
      Effect.tryPromise({
        try: () => check(library.server),
        catch: (error) => new NotVerified({ message: messageOf(error) }),
      }),
  )

const hostOf = ({ origin }: Ceremony): string => new URL(origin).hostname

const timeout = challengeLifetimeMs / 2

// A passkey is all that a sign-in needs, so the authenticator must have checked a PIN, a face or a fingerprint.
const userVerification = "required"
const expected = (ceremony: Ceremony) => ({ ...ceremony, domain: hostOf(ceremony), userVerified: true })

const Stored = Schema.String.check(Schema.isPattern(/^[\w=-]{1,2000}$/))

/** The library takes these from the answer unchecked. */
const decodeCredential = Schema.decodeUnknownSync(
  Schema.Struct({ id: Stored, algorithm: Schema.Literals(["ES256", "RS256"]), publicKey: Stored }),
)

/**
 * An ES256 signature is two integers in DER, which drops their leading zero bytes. The library reads 32 bytes of each
 * whatever its length, and so would refuse about one true signature in 250. This writes both at their full width.
 */
const atFullWidth = (signature: string): string => {
  const der = Buffer.from(signature, "base64url")
  const endOfFirst = 4 + der.readUInt8(3)
  const integers = [der.subarray(4, endOfFirst), der.subarray(endOfFirst + 2)]
  const widened = integers.map((integer) => `0221${integer.toString("hex").padStart(66, "0")}`)
  return Buffer.from(`3046${widened.join("")}`, "hex").toString("base64url")
}

export const layer = Layer.succeed(WebAuthn, {
  creationOptions: (ceremony, person, existing) => ({
    challenge: ceremony.challenge,
    rp: { id: hostOf(ceremony), name: hostOf(ceremony) },
    user: { id: Buffer.from(person.id).toString("base64url"), name: person.email, displayName: person.name },
    // ES256 and RS256.
    pubKeyCredParams: [-7, -257].map((alg) => ({ type: "public-key", alg })),
    excludeCredentials: existing.map(({ id }) => ({ type: "public-key", id })),
    authenticatorSelection: { residentKey: "required", requireResidentKey: true, userVerification },
    attestation: "none",
    timeout,
  }),
  verifyCreation: (ceremony, answer) =>
    verifying(async ({ verifyRegistration, parseCryptoKey }) => {
      const registered = await verifyRegistration(answer as never, expected(ceremony))
      const credential = decodeCredential(registered.credential)
      // A key that cannot be read would shut its person out once passkeys are required.
      await parseCryptoKey(credential.algorithm, credential.publicKey)
      return { ...credential, counter: registered.authenticator.counter }
    }),
  requestOptions: (ceremony) => ({ challenge: ceremony.challenge, rpId: hostOf(ceremony), userVerification, timeout }),
  verifyAssertion: (ceremony, answer, { counter, ...credential }) =>
    verifying(async ({ verifyAuthentication }) => {
      const { response, ...assertion } = answer as Parameters<typeof verifyAuthentication>[0]
      const signature = credential.algorithm === "ES256" ? atFullWidth(response.signature) : response.signature
      const given = { ...assertion, response: { ...response, signature } }
      return (await verifyAuthentication(given, { ...credential, transports: [] }, { ...expected(ceremony), counter }))
        .counter
    }),
})

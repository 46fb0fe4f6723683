import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Person } from "./model/Person.ts"

/** How long a browser has to answer a challenge. */
export const challengeLifetimeMs = 10 * 60_000

export class NotVerified extends Schema.TaggedError<NotVerified>()("NotVerified", { message: Schema.String }) {}

/** The id and the key, an SPKI, are in base64url. */
export interface Credential {
  readonly id: string
  readonly algorithm: "ES256" | "RS256"
  readonly publicKey: string
  readonly counter: number
}

/** One request to an authenticator. The challenge is in base64url. */
export interface Ceremony {
  readonly origin: string
  readonly challenge: string
}

/** The protocol of passkeys. Options and answers are in WebAuthn's own JSON forms. */
export class WebAuthn extends Context.Service<
  WebAuthn,
  {
    creationOptions(ceremony: Ceremony, person: Person, existing: ReadonlyArray<Credential>): Schema.Json
    verifyCreation(ceremony: Ceremony, answer: unknown): Effect.Effect<Credential, NotVerified>
    requestOptions(ceremony: Ceremony): Schema.Json
    /** Gives the credential's new counter. */
    verifyAssertion(ceremony: Ceremony, answer: unknown, credential: Credential): Effect.Effect<number, NotVerified>
  }
>()("pawl/site/WebAuthn") {}

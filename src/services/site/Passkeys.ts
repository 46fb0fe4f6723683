import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Write } from "../platform/Batch.ts"
import type { StorageError } from "../platform/StorageError.ts"
import type { Credential } from "./WebAuthn.ts"

export const maxPasskeys = 20

export interface Passkey extends Credential {
  readonly personId: string
  readonly name: string
  /** It works at no other. */
  readonly host: string
  readonly createdAt: number
  readonly usedAt: number | null
}

export interface Policy {
  readonly required: boolean
  /** The ids of the people who have a passkey. */
  readonly holders: ReadonlyArray<string>
}

export class Passkeys extends Context.Service<
  Passkeys,
  {
    get(id: string): Effect.Effect<Passkey | undefined, StorageError>
    /** Oldest first. */
    list(personId: string): Effect.Effect<ReadonlyArray<Passkey>, StorageError>
    /** Has the guards "new-passkey" and "passkey-count". */
    add(passkey: Passkey): Write
    /** Has the guard "known-passkey". */
    markUsed(id: string, counter: number, now: number): Write
    /** Has the guard "last-passkey": while they are required, a person keeps one. */
    remove(personId: string, id: string): Write
    removeAll(personId: string): Write

    /** For adding a passkey to this person, or with null for signing in. Also clears away those that have expired. */
    issueChallenge(challenge: string, personId: string | null, now: number, expiresAt: number): Write
    /** Has the guard "challenge": it was issued for this, and is unused and in time. */
    useChallenge(challenge: string, personId: string | null, now: number): Write

    readonly policy: Effect.Effect<Policy, StorageError>
    /** Requiring them has the guard "admin-passkey": an admin has one. */
    require(required: boolean): Write
  }
>()("pawl/site/Passkeys") {}

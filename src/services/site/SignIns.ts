/** Sign-ins, sign-in links and password attempts. Secrets arrive here already hashed. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Write } from "../platform/Batch.ts"
import type { StorageError } from "../platform/StorageError.ts"
import type { LinkPurpose, Person } from "./model/Person.ts"

export interface SignIn {
  readonly person: Person
  /** The same for all of the person's sign-ins. It opens nothing by itself, so it is not hashed. */
  readonly consoleSecret: string
}

export interface Link {
  readonly purpose: LinkPurpose
  /** Null in a link for first-run setup. */
  readonly personId: string | null
  readonly issuedBy: string
  readonly expiresAt: number
}

/** So many passwords may be tried under this key in one window. */
export interface Allowance {
  readonly key: string
  readonly attempts: number
  readonly windowMs: number
  /** The limit is waived while a row with this key has not expired. */
  readonly waivedBy?: string
}

export class SignIns extends Context.Service<
  SignIns,
  {
    find(secretHash: string, now: number): Effect.Effect<SignIn | undefined, StorageError>
    /** Also clears away those that have expired, and gives a person who has none a console secret. */
    begin(secretHash: string, personId: string, now: number, expiresAt: number): Write
    end(secretHash: string): Write
    endAll(personId: string): Write

    link(secretHash: string, now: number): Effect.Effect<Link | undefined, StorageError>
    /** It takes the place of the person's earlier link. */
    issueLink(secretHash: string, link: Link): Write
    /** Has the guard "link": nobody has used it. */
    useLink(secretHash: string): Write
    /** Those made for the person, and those that they made for others. */
    dropLinks(personId: string): Write

    /** Has the guard "attempts", whose detail is when the last of the spent allowances is renewed. */
    spend(allowances: ReadonlyArray<Allowance>, now: number): Write
    /** Refunds an attempt whose password was right, and records a key for `waivedBy`. */
    refund(allowances: ReadonlyArray<Allowance>, mark: string, markedUntil: number): Write
  }
>()("pawl/site/SignIns") {}

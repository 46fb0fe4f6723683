/** Sign-ins, sign-in links and password attempts. Secrets arrive here already hashed. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hourMs } from "../../lib/platform/Durations.ts"
import type { Write } from "../platform/Batch.ts"
import type { StorageError } from "../platform/StorageError.ts"
import type { LinkPurpose, Person } from "./model/Person.ts"

/** An invitation, a reset and setup all count as a password. "local" is the link that `pawl dev` prints. */
export const SignInMethod = Schema.Literals(["password", "passkey", "local"])

/** How and when the person showed who they are. */
export interface Proof {
  readonly method: typeof SignInMethod.Type
  readonly passkeyId: string | null
  readonly createdAt: number
}

export interface ListedSignIn extends Proof {
  readonly id: string
  readonly userAgent: string
  readonly address: string
  /** To within an hour. */
  readonly usedAt: number
}

export interface SignIn extends ListedSignIn {
  readonly person: Person
  /** The same for all of the person's sign-ins. It opens nothing by itself, so it is not hashed. */
  readonly consoleSecret: string
  readonly mustAddPasskey: boolean
}

export interface NewSignIn extends Omit<ListedSignIn, "id"> {
  readonly personId: string
  readonly expiresAt: number
}

/** For this long after signing in, a person may add a passkey. A cookie that was stolen later cannot. */
export const recentSignInMs = hourMs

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
    /**
     * While passkeys are required, a sign-in by password works only while it is recent and its person has no passkey,
     * so that they can add their first.
     */
    find(secretHash: string, now: number): Effect.Effect<SignIn | undefined, StorageError>
    /** Those that work, last used first. */
    list(personId: string, now: number): Effect.Effect<ReadonlyArray<ListedSignIn>, StorageError>
    /**
     * Also clears away those that have expired, and gives a person who has none a console secret. Has the guard
     * "passkey-required".
     */
    begin(secretHash: string, signIn: NewSignIn): Write
    markUsed(id: string, now: number): Write
    /** From now on it counts as made with this passkey. Has the guard "signed-in": it still works. */
    usePasskey(id: string, passkeyId: string, now: number): Write
    /** By its id, which is the hash of its secret. */
    end(id: string): Write
    /** The person's sign-ins but one: all of them, or those that were made with one passkey. */
    endOthers(personId: string, keptId: string, passkeyId?: string): Write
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

import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Write } from "../platform/Batch.ts"
import type { StorageError } from "../platform/StorageError.ts"
import type { Person } from "./model/Person.ts"

export interface Named extends Pick<Person, "id" | "name"> {
  readonly isPresent: boolean
  /** Of a former account, the id of the person's present one. */
  readonly sameAs: string | null
}

/** Only `names` knows of people who were removed. */
export class People extends Context.Service<
  People,
  {
    get(id: string): Effect.Effect<Person | undefined, StorageError>
    withEmail(email: string): Effect.Effect<Person | undefined, StorageError>
    /** Oldest first. */
    readonly list: Effect.Effect<ReadonlyArray<Person>, StorageError>
    readonly names: Effect.Effect<ReadonlyArray<Named>, StorageError>
    /** The id of the present account of whoever had this id: a restore can bring a person under an earlier one. */
    accountOf(id: string): Effect.Effect<string, StorageError>
    /** Has the guard "email". Someone who was removed with that email becomes their former account. */
    add(person: Person): Write
    /** Has the guards "email" and "last-admin". */
    change(id: string, edits: Partial<Pick<Person, "email" | "name" | "role" | "passwordHash">>): Write
    /** Has the guard "last-admin". */
    remove(id: string, now: number): Write
    /** Ends their suspension. */
    admit(id: string): Write
    /** Removes those of these people who are suspended. */
    removeSuspended(ids: ReadonlyArray<string>, now: number): Write
    /** The guard "set-up": the site has no admin. */
    readonly requireNoAdmin: Write
    /** The guard "password": the person still has the password that was checked. */
    requirePassword(person: Person): Write
  }
>()("pawl/site/People") {}

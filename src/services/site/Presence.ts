/** Who has a document open. An open editor asks every few seconds, so asking must be cheap and seldom write. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../platform/StorageError.ts"

/** A person's row is written again only once it is this old. */
export const renewedAfterMs = 60_000

/** Someone whose row is this old has left. */
export const lapsesAfterMs = 100_000

export interface Sighting {
  readonly version: number
  readonly collectionVersion: number
  /** The ids of the other people who have it open. */
  readonly others: ReadonlyArray<string>
}

export class Presence extends Context.Service<
  Presence,
  {
    /** One round trip. Undefined if there is no such document. */
    checkIn(documentId: string, actor: string, now: number): Effect.Effect<Sighting | undefined, StorageError>
    leave(documentId: string, actor: string): Effect.Effect<void, StorageError>
  }
>()("pawl/site/Presence") {}

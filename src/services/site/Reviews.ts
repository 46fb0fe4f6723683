import { StorageError } from "../platform/StorageError.ts"
import type { Entity, EntityRef } from "./model/Entity.ts"
import * as Effect from "effect/Effect"
import * as Context from "effect/Context"

export class Reviews extends Context.Service<
  Reviews,
  {
    /** The ids of those documents whose draft, as of that version, this person was the last to edit. */
    writtenBy(
      person: string,
      versions: ReadonlyArray<Pick<EntityRef, "id" | "version">>,
    ): Effect.Effect<ReadonlySet<string>, StorageError>
    /** Newest first. */
    notes(documentId: string, limit: number): Effect.Effect<ReadonlyArray<Entity<"note">>, StorageError>
  }
>()("pawl/site/Reviews") {}

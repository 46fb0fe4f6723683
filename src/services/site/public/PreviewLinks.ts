import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../../platform/StorageError.ts"

export class PreviewLinks extends Context.Service<
  PreviewLinks,
  {
    /** Gives the link's token. */
    create(documentId: string, expiresAt: number): Effect.Effect<string, StorageError>
    /** The id of the document that the token shows, until it expires. */
    find(token: string): Effect.Effect<string | undefined, StorageError>
    revoke(documentId: string): Effect.Effect<void, StorageError>
  }
>()("pawl/site/PreviewLinks") {}

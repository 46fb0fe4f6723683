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

/** Stands in for a document's id in a link that shows a theme. */
export const themeSubject = (theme: string): string => `theme:${theme}`

export const themeOfSubject = (subject = ""): string | undefined => /^theme:(.+)/.exec(subject)?.[1]

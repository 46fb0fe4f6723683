/**
 * A link works until it expires or is revoked, its document is withdrawn, or its maker could no longer make it.
 * Autosave, prune and sweep keep the version that it shows.
 */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Write } from "../../platform/Batch.ts"
import type { Unavailable } from "../../platform/Refusals.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { CurrentActor } from "../Access.ts"
import type { Outdated } from "../Commits.ts"
import type { Document } from "../model/Document.ts"
import type { EntityRef } from "../model/Entity.ts"
import type { ThemeValues } from "../model/Settings.ts"

export interface PreviewLink {
  readonly id: string
  readonly token: string
  /** The version of the document that it shows. */
  readonly version: number
  /** When that version was saved. */
  readonly savedAt: number
  /** Null in a link from before makers were recorded. */
  readonly madeBy: string | null
  readonly expiresAt: number
}

export class PreviewLinks extends Context.Service<
  PreviewLinks,
  {
    /** A link to a theme. Gives its token. */
    create(subject: string, expiresAt: number): Effect.Effect<string, StorageError, CurrentActor>
    /** A link to this version, which must still be the latest. One to a release follows it until it goes live. */
    share(
      subject: EntityRef<"document" | "release">,
      expiresAt: number,
    ): Effect.Effect<Pick<PreviewLink, "id" | "token">, Outdated | Unavailable | StorageError, CurrentActor>
    /** The id of the document or release, or the subject of the theme, that a working link shows. */
    find(token: string): Effect.Effect<string | undefined, StorageError>
    /** The document as it was when a working link was made. */
    sharedBy(token: string): Effect.Effect<Document | undefined, StorageError>
    /** Those that work, newest version first. */
    list(documentId: string): Effect.Effect<ReadonlyArray<PreviewLink>, StorageError>
    /** Without `id`, all of the document's. */
    revoke(documentId: string, id?: string): Effect.Effect<void, StorageError>
    /**
     * Goes after a write that revokes access, so that the links stay revoked if access is given back. It also ends
     * those whose maker is unknown, and all that `madeBy` made.
     */
    endUnauthorized(madeBy?: string): Write
  }
>()("pawl/site/PreviewLinks") {}

/** Stands in for a document's id in a link that shows a theme, with values for its settings that are not saved. */
export const themeSubject = (theme: string, values: ThemeValues): string => `theme:${theme} ${JSON.stringify(values)}`

export const themeOfSubject = (subject = ""): { theme: string; values: ThemeValues } | undefined => {
  const [, theme, values = "{}"] = /^theme:(\S+)(?: (.*))?$/s.exec(subject) ?? []
  return theme === undefined ? undefined : { theme, values: JSON.parse(values) }
}

/** The editors' view of documents. Visitors never read through this. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Write } from "../platform/Batch.ts"
import type { StorageError } from "../platform/StorageError.ts"
import type { Authorship } from "./Commits.ts"
import type { Content } from "./model/Content.ts"
import { type Document, ReviewStatus, type Status } from "./model/Document.ts"
import type { Change, Entity } from "./model/Entity.ts"

/** A document with all that is needed to show or change its draft, read at one moment. */
export interface OpenDocument {
  readonly document: Entity<"document">
  readonly collection: Entity<"collection">
  readonly content: Content
  /** The draft's terms that exist, in its order. */
  readonly terms: ReadonlyArray<Entity<"term">>
  readonly updatedAt: number
  readonly updatedBy: string
  /** What history calls its latest version. */
  readonly action: string
  /** The version of its original that it was translated from, if that has changed since. */
  readonly outdatedSince?: number | undefined
}

export interface ListedDocument {
  readonly id: string
  readonly version: number
  readonly title: string
  readonly state: Document
  readonly updatedAt: number
  readonly updatedBy: string
  readonly outdatedSince?: number | undefined
  readonly cursor: string
}

export interface DocumentFilter {
  readonly collection?: string
  /** The only ones that the caller may reach. */
  readonly collections?: ReadonlyArray<string>
  /** Without it, everything but the trash. "scheduled" includes the published documents whose update is scheduled. */
  readonly status?: Status
  readonly review?: ReviewStatus
  /** Whether it is live with a draft that differs. */
  readonly changed?: boolean
  /** As `localeKey` spells it. */
  readonly locale?: string | undefined
  readonly outdated?: boolean
  readonly owner?: string
  /** Words that the draft's title or path must hold. */
  readonly search?: string
  /** The matches of a query, and whether to keep their order. */
  readonly among?: { readonly ids: ReadonlyArray<string>; readonly areSorted: boolean } | undefined
  readonly after?: string
  readonly limit: number
}

/** A document whose draft or live edition names a media file or another document. */
export interface Use {
  readonly id: string
  readonly title: string
  readonly status: Status
}

/** A document outside the trash with this draft or live address, or a collection with its listing there. */
export interface Holder {
  readonly path: string
  readonly type: "document" | "collection" | "rootFile"
  readonly id: string
}

export class Documents extends Context.Service<
  Documents,
  {
    open(id: string): Effect.Effect<OpenDocument | undefined, StorageError>
    /** Last changed first. */
    list(filter: DocumentFilter): Effect.Effect<ReadonlyArray<ListedDocument>, StorageError>
    holdersOf(paths: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Holder>, StorageError>
    /** The trash counts, since what is in it can come back. */
    usesOf(
      target: string,
      limit: number,
      collections?: ReadonlyArray<string>,
    ): Effect.Effect<ReadonlyArray<Use>, StorageError>
    /**
     * The titles that were made from the field `former`, and that `present` would not give, of drafts, live editions and
     * what releases hold. A title is stored with its content, so it outlasts a change of the field that gives titles.
     */
    titlesFrom(collection: string, former: string, present?: string): Effect.Effect<ReadonlyArray<string>, StorageError>
    /** The withdrawn links in menus that lead to an address of this trashed document, and of no other. */
    menuLinksOnlyTo(document: Document): Effect.Effect<ReadonlyArray<string>, StorageError>
    /** Deletes the document's versions, contents and redirects. The guard "unlocked" fails while bulk work may read them. */
    eraseHistory(id: string): Write
    /** Makes a commit fail with `PathTaken` if the path has a holder other than `id`. */
    requireFreePath(id: string, path: string): Write
    /** The same for documents that go live at an address which their drafts do not hold. They may take each other's. */
    requireFreeLivePaths(changes: ReadonlyArray<Change>): Write
    /** The guard "unused": no document names the target. */
    requireUnused(target: string): Write
    /** The guard "empty": the collection has no documents, the trash included. */
    requireEmpty(collection: string): Write
    /**
     * Removes the version that an autosave is about to replace, if it is the same person's autosave from `since` or
     * later. Nothing is removed while a backup or other bulk work may be reading history.
     */
    coalesce(
      document: Entity<"document">,
      next: Document,
      by: Pick<Authorship, "actor" | "token">,
      since: number,
    ): Write
  }
>()("pawl/site/Documents") {}

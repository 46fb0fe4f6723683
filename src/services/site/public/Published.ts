/** The visitors' view of the site. It reads documents from `live_documents` and from nowhere else. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Address, Index } from "../../../lib/site/public/Address.ts"
import type { Unavailable } from "../../platform/Refusals.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { DeadEnd, MoveStatus, RedirectStatus } from "../model/Navigation.ts"
import type { Answer, Question, Reads } from "./Answers.ts"
import type { Linked, List, PageData, Globals } from "./PageData.ts"
import type { KnownAnswers } from "./Renderer.ts"

export const feedLength = 20

/** As in the triggers of 0002_content.sql. */
export const sitemapFileLength = 2000

export type Subject =
  | { readonly _tag: "Document"; readonly id: string; readonly noindex?: true }
  | { readonly _tag: "Listing"; readonly list: List; readonly page: number }
  | { readonly _tag: "Feed"; readonly list: List }
  | { readonly _tag: "Sitemap"; readonly file: number | undefined }
  | Index
  | { readonly _tag: "RootFile"; readonly path: string }
  | { readonly _tag: "NotFound"; readonly locale?: string }

export interface Page {
  readonly _tag: "Page"
  readonly address: Address
  readonly subject: Subject
  readonly epoch: string
  /** The keys of the stamps that it is made from, and the highest of those stamps. */
  readonly keys: ReadonlyArray<string>
  readonly stamp: number
  /** What its templates' queries read when it was last rendered, with the highest of those stamps as it is now. */
  readonly reads?: Reads
  /** It is the page "not found", at an address that a redirect declares gone. */
  readonly gone?: true
}

export interface Moved {
  readonly _tag: "Moved"
  /** The id of the redirect. */
  readonly from: string
  /** Its target, which may still hold `:splat`. */
  readonly to: string
  /** It is where a live document is, so no redirect leads on from there. */
  readonly final: boolean
  readonly status: MoveStatus
}

export interface PublicRedirect {
  readonly from: string
  /** Null for 410. */
  readonly to: string | null
  readonly status: RedirectStatus
}

export interface PageSource {
  readonly page: Page
  readonly globals: Globals
  /** Changes whenever they do. */
  readonly globalsVersion: string
  readonly data: PageData
  /** Answers that were read with it, before any template had asked. */
  readonly known?: KnownAnswers
  /** To the questions that were asked with it, in their order. */
  readonly answers: ReadonlyArray<Answer>
}

export interface Answers {
  /** As the reader may see them. */
  readonly globals: Globals
  readonly answers: ReadonlyArray<Answer>
}

/** Someone who is signed in, and so sees private fields. */
export interface Editor {
  /** Undefined for all. */
  readonly collections: ReadonlyArray<string> | undefined
}

/** `Unavailable` while the site is closed. */
export type ReadError = Unavailable | StorageError

/**
 * Each method gives one state of D1, in one round trip. A question takes another if the globals are not yet known or have
 * changed, or if its first plan proves too costly.
 */
export class Published extends Context.Service<
  Published,
  {
    /** What is at an address now. Where there is nothing, that is the page "not found". */
    locate(address: Address): Effect.Effect<Page | Moved, ReadError>
    /** Only where each leads. Most share one statement, so give no more than 500. */
    locateAll(addresses: ReadonlyArray<Address>): Effect.Effect<ReadonlyArray<Moved | "page" | DeadEnd>, ReadError>
    /** The page as it is now, with all that it is made from. Undefined if its address has since got another subject. */
    read(page: Page): Effect.Effect<PageSource | undefined, ReadError>
    /** As `read`, with answers. `earlier` is not read again unless it has changed. */
    readWith(earlier: PageSource, questions: ReadonlyArray<Question>): Effect.Effect<PageSource | undefined, ReadError>
    /** The globals, and those of the terms, media and live documents that exist. */
    surroundings(ids: ReadonlyArray<string>): Effect.Effect<{ globals: Globals; linked: Linked }, ReadError>
    /** Those that answer a visitor, in the order of their addresses. */
    redirects(page: { after: string; limit: number }): Effect.Effect<ReadonlyArray<PublicRedirect>, ReadError>
    ask(questions: ReadonlyArray<Question>, editor?: Editor): Effect.Effect<Answers, ReadError>
  }
>()("pawl/site/Published") {}

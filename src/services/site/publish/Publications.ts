/** What became of the commit that a publishing run was started with. */
import { FormerPlace } from "./Workflows.ts"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StorageError } from "../../platform/StorageError.ts"
import { Document, type LiveEdition } from "../model/Document.ts"

export interface PublishState {
  /** The run has made its commit. */
  readonly committed: boolean
  /** A later commit has published or withdrawn the document. */
  readonly overtaken: boolean
  readonly live: { readonly path: string; readonly lists: ReadonlyArray<string> } | undefined
}

export type PublishEvent = "published" | "unpublished"

export class Publications extends Context.Service<
  Publications,
  {
    stateOf(documentId: string, runId: string): Effect.Effect<PublishState, StorageError>
    /** The paths at which the lists are shown, but for lists that a later commit has changed again. */
    listingPaths(lists: ReadonlyArray<string>, runId: string): Effect.Effect<ReadonlyArray<string>, StorageError>
    /** Queues the event for each plugin that subscribes to it, unless the run has been overtaken. Says whether it did. */
    notify(event: PublishEvent, documentId: string, path: string, runId: string): Effect.Effect<boolean, StorageError>
  }
>()("pawl/site/Publications") {}

export const listsOf = (collection: string, { terms }: Pick<LiveEdition, "terms">): ReadonlyArray<string> => [
  `collection:${collection}`,
  ...terms.map((term) => `term:${term}`),
]

export const formerPlaceOf = ({ collection, live }: Document): typeof FormerPlace.Type =>
  live && { path: live.path, lists: listsOf(collection, live) }

/** What became of the commit that a publishing run was started with. */
import { FormerPlace } from "./Workflows.ts"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { StorageError } from "../../platform/StorageError.ts"
import { Document, type LiveEdition } from "../model/Document.ts"

/** The defaults are for the journals of 0.1.0. */
export const Placement = Schema.Struct({
  path: Schema.String,
  /** What `listingPaths` gives for the document's lists. */
  listings: Schema.Array(Schema.String).pipe(Schema.withDecodingDefaultKey(Effect.succeed([]))),
  /** Some plugin takes the event "published". */
  subscribed: Schema.Boolean.pipe(Schema.withDecodingDefaultKey(Effect.succeed(true))),
})

export interface PublishState {
  /** The run has made its commit. */
  readonly committed: boolean
  /** A later commit has published or withdrawn the document. */
  readonly overtaken: boolean
  readonly live: typeof Placement.Type | undefined
}

export type Listed = Omit<NonNullable<typeof FormerPlace.Type>, "path">

export type PublishEvent = "published" | "unpublished"

export class Publications extends Context.Service<
  Publications,
  {
    stateOf(documentId: string, runId: string): Effect.Effect<PublishState, StorageError>
    /**
     * The paths at which the lists are shown, but for lists that a later commit has changed again. A list has one stamp
     * for all languages, so these are the paths in the main language as well as in `locale`.
     */
    listingPaths(place: Listed, runId: string): Effect.Effect<ReadonlyArray<string>, StorageError>
    /** Queues the event for each plugin that subscribes to it, unless the run has been overtaken. Says whether it did. */
    notify(event: PublishEvent, documentId: string, path: string, runId: string): Effect.Effect<boolean, StorageError>
  }
>()("pawl/site/Publications") {}

const listsOf = (collection: string, { terms }: Pick<LiveEdition, "terms">): ReadonlyArray<string> => [
  `collection:${collection}`,
  ...terms.map((term) => `term:${term}`),
]

export const formerPlaceOf = ({ collection, live }: Document): typeof FormerPlace.Type =>
  live && { path: live.path, lists: listsOf(collection, live), ...(live.locale && { locale: live.locale }) }

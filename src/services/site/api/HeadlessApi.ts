/** What a front end of its own needs besides documents. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { cursorPattern } from "../public/ChangeFeed.ts"

export const FeedCursor = Schema.String.check(
  Schema.isPattern(cursorPattern, { message: 'Expected the "cursor" of a reply from /api/changes' }),
)

export const PublicChanges = Schema.Struct({
  /** Send it as `since` the next time. */
  cursor: Schema.String,
  /** Read all documents again: too much has changed to list, or `since` was left out or is from before a restore. */
  everything: Schema.Boolean,
  changed: Schema.Array(Schema.Struct({ id: Schema.String, collection: Schema.String })),
  /** The ids of documents that are no longer live. */
  withdrawn: Schema.Array(Schema.String),
  /** Whether settings, menus or redirects have changed. */
  site: Schema.Boolean,
})
export type PublicChanges = typeof PublicChanges.Type

export class HeadlessApi extends HttpApiGroup.make("headless")
  .add(
    HttpApiEndpoint.get("changes", "/changes", {
      query: { since: Schema.optionalKey(FeedCursor) },
      success: PublicChanges,
    }),
  )
  .prefix("/api") {}

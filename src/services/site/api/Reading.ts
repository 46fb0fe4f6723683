import * as Schema from "effect/Schema"
import { NotFound, Unauthorized } from "../../platform/Refusals.ts"
import { cursorPattern } from "../public/ChangeFeed.ts"

export const FeedCursor = Schema.String.check(
  Schema.isPattern(cursorPattern, { message: 'Expected the "cursor" of a reply from /api/changes' }),
)

/** The parameters by which a request to the public API says which state of the site it wants. */
export const Reading = Schema.Struct({
  /** A token with the permission `preview`, to read drafts. */
  preview: Schema.optionalKey(Schema.String),
  /** With `preview`, to read the site as this release will leave it. */
  release: Schema.optionalKey(Schema.String),
  /** As part of the address, it keeps any cache from answering with what is older. */
  asOf: Schema.optionalKey(FeedCursor),
})
export type Reading = typeof Reading.Type

export const readingErrors = [NotFound, Unauthorized] as const

/** The kind of MigrateField run that gives a collection new addresses, and moves its documents to them. */
import * as Schema from "effect/Schema"

/** What is left out stays as it is. Documents that do not follow the pattern move even so. */
export const MoveRequest = Schema.Struct({
  urlPattern: Schema.optionalKey(Schema.String.check(Schema.isMaxLength(500))),
  listingPath: Schema.optionalKey(Schema.NullOr(Schema.String)),
  dryRun: Schema.optionalKey(Schema.Boolean),
})
export type MoveRequest = typeof MoveRequest.Type

export const MoveParams = Schema.Struct({
  kind: Schema.Literal("addresses"),
  collection: Schema.String,
  ...MoveRequest.fields,
})
export type MoveParams = typeof MoveParams.Type

const Move = Schema.Struct({ document: Schema.String, from: Schema.String, to: Schema.String })
export type Move = typeof Move.Type

export const movesListed = 20

export const MoveTotals = Schema.Struct({
  moved: Schema.Int,
  /** Of those that move. Each leaves a redirect. */
  live: Schema.Int,
  /** They have an address of their own, as from an import, and keep it. */
  pinned: Schema.Int,
  /** Something else has, or would get, their new address. */
  blocked: Schema.Int,
  examples: Schema.Array(Move),
  obstacles: Schema.Array(Move),
})
export type MoveTotals = typeof MoveTotals.Type

export const MoveReport = Schema.Struct({
  kind: Schema.Literal("addresses"),
  dryRun: Schema.Boolean,
  /** Null if the listing stays. An old one redirects to the new one, if there is any. */
  listing: Schema.NullOr(Schema.Struct({ from: Schema.NullOr(Schema.String), to: Schema.NullOr(Schema.String) })),
  ...MoveTotals.fields,
})
export type MoveReport = typeof MoveReport.Type

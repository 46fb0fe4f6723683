import * as Schema from "effect/Schema"
import { limits } from "../model/Limits.ts"

export const PageSize = Schema.optionalKey(Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: limits.pageSize })))

export const defaultPageSize = 50

/** The value of `after` that gives the next page; null on the last. */
export const NextPage = Schema.NullOr(Schema.String)

/** Cuts rows that were read with `limit + 1` down to one page. */
export const pageOf = <Row>(
  rows: ReadonlyArray<Row>,
  limit: number,
  cursorOf: (row: Row) => string,
): { readonly rows: ReadonlyArray<Row>; readonly next: string | null } => {
  const last = rows.length > limit ? rows[limit - 1] : undefined
  return { rows: rows.slice(0, limit), next: last === undefined ? null : cursorOf(last) }
}

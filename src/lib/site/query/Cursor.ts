/** Where a page of a query ended. It is a sort key, not an offset, so what is published meanwhile shifts nothing. */
import * as Base64Url from "effect/encoding/Base64Url"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"

export interface Cursor {
  readonly date: number
  readonly id: string
  /** Of a sort by something other than the date. Null for a document that has no value. */
  readonly key?: string | number | null
}

const parseKey = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Union([Schema.String, Schema.Finite, Schema.Null])),
)

export const formatCursor = ({ date, id, key }: Cursor): string =>
  [date, id, ...(key === undefined ? [] : [Base64Url.encode(JSON.stringify(key))])].join(".")

export const parseCursor = (text: string): Cursor | undefined => {
  const [, date, id, encoded] = /^(-?\d{1,16})\.([\w-]{1,100})(?:\.([\w-]+))?$/.exec(text) ?? []
  if (id === undefined) return undefined
  if (encoded === undefined) return { date: Number(date), id }
  const key = parseKey(Result.getOrUndefined(Base64Url.decodeString(encoded)))
  return Option.isSome(key) ? { date: Number(date), id, key: key.value } : undefined
}

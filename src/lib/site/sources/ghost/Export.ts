/** The rows of a Ghost export, one at a time: it is a single JSON value, and may be larger than a Worker's memory. */
import { JSONParser } from "@streamparser/json"
import * as Schema from "effect/Schema"
import type { Bytes, Reading } from "../Items.ts"
import { parseText } from "../Streams.ts"

const Id = Schema.Union([Schema.String, Schema.Number])
const maybe = <S extends Schema.Top>(schema: S) => Schema.optional(Schema.NullOr(schema))
const Text = maybe(Schema.String)
/** SQLite gives 0 and 1, MySQL false and true. */
const Flag = maybe(Schema.Union([Schema.Boolean, Schema.Number]))
const Time = maybe(Schema.Union([Schema.String, Schema.Number]))

export const Post = Schema.Struct({
  id: maybe(Id),
  uuid: Text,
  title: Text,
  slug: Text,
  type: Text,
  page: Flag,
  status: Text,
  visibility: Text,
  email_only: Flag,
  html: Text,
  plaintext: Text,
  mobiledoc: Text,
  lexical: Text,
  custom_excerpt: Text,
  feature_image: Text,
  author_id: maybe(Id),
  published_at: Time,
  created_at: Time,
  updated_at: Time,
  codeinjection_head: Text,
  codeinjection_foot: Text,
})

/** A tag or a user. */
export const Named = Schema.Struct({
  id: Id,
  name: Schema.String,
  slug: Text,
  description: Text,
  bio: Text,
  visibility: Text,
})
export const PostMeta = Schema.Struct({ post_id: maybe(Id), email_only: Flag })
export const Join = Schema.Struct({
  post_id: Id,
  tag_id: maybe(Id),
  author_id: maybe(Id),
  sort_order: maybe(Schema.Number),
})
export const Setting = Schema.Struct({ key: Schema.String, value: Schema.optional(Schema.Unknown) })
export const Navigation = Schema.fromJsonString(
  Schema.Array(Schema.Struct({ label: Schema.String, url: Schema.String })),
)

export interface Row {
  readonly table: string
  readonly index: number
  readonly value: unknown
}

export const rowsOf = (bytes: Bytes): Reading<Row> =>
  parseText(bytes, "The export", "a row", () => {
    // Ghost wraps its exports in `db`; the tools that write files for it do not.
    const parser = new JSONParser({ paths: ["$.db.*.data.*.*", "$.data.*.*"], keepStack: false })
    const complete: Array<Row> = []
    let rows = 0
    parser.onValue = ({ value, key, stack }) =>
      complete.push({ table: String(stack.at(-1)?.key), index: Number(key), value })
    return {
      write(piece) {
        parser.write(piece)
        rows += complete.length
        return complete.splice(0)
      },
      problem() {
        if (!parser.isEnded) return "is cut short: its JSON does not end. Export it again"
        return rows === 0 ? "is not from Ghost: it has no rows under db[0].data" : undefined
      },
    }
  })

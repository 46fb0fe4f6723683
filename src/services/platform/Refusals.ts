/** The ways in which either API says no. */
import * as Schema from "effect/Schema"
import { Reason } from "./Reason.ts"

export const Refusal = Schema.Struct({
  /** A complete sentence for any reader, and safe to show. */
  message: Schema.String,
  reason: Schema.optionalKey(Reason),
  /** The keys and indexes that lead to the bad input. */
  path: Schema.optionalKey(Schema.Array(Schema.Union([Schema.String, Schema.Int]))),
})
export type Refusal = typeof Refusal.Type
export type Path = NonNullable<Refusal["path"]>

const { fields } = Refusal

export class BadRequest extends Schema.TaggedError<BadRequest>()(
  "BadRequest",
  { ...fields, field: Schema.optionalKey(Schema.String) },
  { httpApiStatus: 400 },
) {}

export class Unauthorized extends Schema.TaggedError<Unauthorized>()("Unauthorized", fields, { httpApiStatus: 401 }) {}

export class Forbidden extends Schema.TaggedError<Forbidden>()("Forbidden", fields, { httpApiStatus: 403 }) {}

export class NotFound extends Schema.TaggedError<NotFound>()("NotFound", fields, { httpApiStatus: 404 }) {}

export class Conflict extends Schema.TaggedError<Conflict>()("Conflict", fields, { httpApiStatus: 409 }) {}

export class TooLarge extends Schema.TaggedError<TooLarge>()("TooLarge", fields, { httpApiStatus: 413 }) {}

export class Unavailable extends Schema.TaggedError<Unavailable>()("Unavailable", fields, { httpApiStatus: 503 }) {
  readonly transient = true
}

export const missing = (noun: string, id: string, verb: "is" | "has been" = "is"): NotFound =>
  new NotFound({
    message: `There ${verb} no ${noun} ${id.slice(0, 200)}.`,
    reason: { _tag: "Missing", noun, id: id.slice(0, 200) },
  })

/** Give a `message` where the API's callers need keys or ids named. The console then shows `problem` in its place. */
export const invalid = (path: Path, problem: string, message?: string): BadRequest => {
  const field = path.join(".").slice(0, 300)
  const words = message ? { message, reason: { _tag: "Invalid", problem } as const } : { message: problem }
  return new BadRequest({ ...words, ...(field && { field }), path })
}

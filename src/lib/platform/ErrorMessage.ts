import * as Formatter from "effect/Formatter"
import * as Predicate from "effect/Predicate"

/** What to tell a person about anything that was thrown or failed with. */
export const messageOf = (error: unknown): string => {
  if (Predicate.isString(error)) return error
  if (Predicate.hasProperty(error, "message") && Predicate.isString(error.message) && error.message)
    return error.message
  return Predicate.hasProperty(error, "_tag") ? String(error._tag) : Formatter.format(error)
}

/**
 * SQL cannot read the values of a content that is in R2, so `short_fields` holds what it needs of them. A short value is
 * there as it is. In place of a long one stands `{"$abridged": …, "media": […]}`: enough to index it, and its files.
 */
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import type * as Schema from "effect/Schema"
import type { Values } from "../../../services/site/model/Content.ts"
import { mediaIdsIn } from "../../../services/site/model/Ids.ts"
import { queryLimits } from "../../../services/site/public/Query.ts"

export const abridgedKey = "$abridged"

const shortLength = 2_000

/** A row may have 2 MB, and a character takes up to three bytes. */
const maxLength = 500_000

/** One character more than a query may compare, so that a longer text equals none. */
export const indexedLength = queryLimits.textLength + 1

const opening = (value: Schema.Json): string | null =>
  typeof value === "string" ? value.slice(0, 2 * indexedLength).toWellFormed() : null

export const shortFieldsOf = (values: Values): string => {
  let room = maxLength
  const fits = (value: Schema.Json): boolean => (room -= JSON.stringify(value).length) >= 0
  return JSON.stringify(
    Record.map(values, (value) => {
      const json = JSON.stringify(value)
      if (json.length <= shortLength && fits(value)) return value
      const abridged = Array.isArray(value) ? value.flatMap((item) => opening(item) ?? []).filter(fits) : opening(value)
      return { [abridgedKey]: abridged, media: [...new Set(mediaIdsIn(json))].filter(fits) }
    }),
  )
}

export const isAbridged = (value: Schema.Json): boolean => Predicate.hasProperty(value, abridgedKey)

/** The values of the content `c`, as far as D1 has them. NULL for one from a backup or an earlier release, until it is read. */
export const knownFields = "coalesce(c.fields, (SELECT fields FROM short_fields WHERE content_id = c.id))"

/** The public JSON API. */
import * as Effect from "effect/Effect"
import { fieldsOf, publicSummary, publicValue } from "../../../lib/site/public/Summaries.ts"
import { invalid, missing } from "../../../services/platform/Refusals.ts"
import { defaultPageSize, pageOf } from "../../../services/site/api/Paging.ts"
import type { PublicDocument, PublicList } from "../../../services/site/api/PublicApi.ts"
import { Published } from "../../../services/site/public/Published.ts"
import { fallbackOrigin } from "./origins.ts"
import { renderWithFallback } from "./pages.ts"

interface ListQuery {
  readonly collection?: string
  readonly term?: string
  readonly after?: string
  readonly limit?: number
}

/** The cursor is a sort key, not an offset, so documents published meanwhile cause no repeat or gap. */
export const listPublished = Effect.fn("listPublished")(function* (query: ListQuery) {
  const { collection, term, limit = defaultPageSize } = query
  if (collection !== undefined && term !== undefined) {
    return yield* invalid(["term"], 'Give "collection" or "term", not both.')
  }
  const list = term === undefined ? collection && `collection:${collection}` : `term:${term}`
  const [date, id] = query.after?.split(".") ?? []
  const after = id === undefined ? undefined : { date: Number(date), id }
  const { globals, entries, linked } = yield* (yield* Published).entries(list, { after, limit: limit + 1 })
  if (collection !== undefined && !globals.collections.has(collection)) return yield* missing("collection", collection)
  const { rows, next } = pageOf(entries, limit, (entry) => `${entry.date}.${entry.id}`)
  return {
    documents: rows.map((entry) => publicSummary(entry, globals, linked)),
    next,
  } satisfies typeof PublicList.Type
})

/** Undefined unless it is live. */
export const publishedDocument = Effect.fnUntraced(
  function* (id: string, origin: string) {
    const { globals, entries, linked } = yield* (yield* Published).document(id)
    const [entry] = entries
    if (entry === undefined) return undefined
    const html = yield* renderWithFallback(globals, origin, (renderer, context) =>
      renderer.prose(context, entry, linked),
    )
    const fields = fieldsOf(entry, globals).flatMap((field) => {
      const value = field.type === "html" ? html[field.name] : publicValue(field, entry, linked)
      return value === undefined ? [] : [[field.name, value] as const]
    })
    return {
      ...publicSummary(entry, globals, linked),
      fields: Object.fromEntries(fields),
      html,
    } satisfies PublicDocument
  },
  Effect.catchTag("RenderFailed", Effect.die),
)

export const getPublished = Effect.fn("getPublished")(function* (id: string) {
  const document = yield* publishedDocument(id, yield* fallbackOrigin)
  return document ?? (yield* missing("published document", id))
})

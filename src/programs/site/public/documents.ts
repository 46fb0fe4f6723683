/** The public JSON API. */
import * as Effect from "effect/Effect"
import { BadRequest, NotFound } from "../../../services/platform/Refusals.ts"
import { defaultPageSize, pageOf } from "../../../services/site/api/Paging.ts"
import type { PublicDocument, PublicList } from "../../../services/site/api/PublicApi.ts"
import { Published } from "../../../services/site/public/Published.ts"
import { fieldsOf, publicSummary, publicValue } from "../../../lib/site/public/Summaries.ts"
import { onStage } from "./pages.ts"
import { fallbackOrigin } from "./replies.ts"

interface ListQuery {
  readonly collection?: string
  readonly term?: string
  readonly after?: string
  readonly limit?: number
}

/** The cursor is a place in the order, so documents that come and go meanwhile shift nothing. */
export const listPublished = Effect.fn("listPublished")(function* (query: ListQuery) {
  const { collection, term, limit = defaultPageSize } = query
  if (collection !== undefined && term !== undefined) {
    return yield* new BadRequest({ field: "term", message: 'Give "collection" or "term", not both.' })
  }
  const list = term === undefined ? collection && `collection:${collection}` : `term:${term}`
  const [date, id] = query.after?.split(".") ?? []
  const after = id === undefined ? undefined : { date: Number(date), id }
  const { shell, entries, linked } = yield* (yield* Published).entries(list, { after, limit: limit + 1 })
  if (collection !== undefined && !shell.collections.has(collection)) {
    return yield* new NotFound({ message: `There is no collection ${collection.slice(0, 200)}.` })
  }
  const { rows, next } = pageOf(entries, limit, (entry) => `${entry.date}.${entry.id}`)
  return { documents: rows.map((entry) => publicSummary(entry, shell, linked)), next } satisfies typeof PublicList.Type
})

/** Undefined unless it is live. */
export const publishedDocument = Effect.fnUntraced(
  function* (id: string, origin: string) {
    const { shell, entries, linked } = yield* (yield* Published).document(id)
    const [entry] = entries
    if (entry === undefined) return undefined
    const html = yield* onStage(shell, origin, (renderer, stage) => renderer.prose(stage, entry, linked))
    const fields = fieldsOf(entry, shell).flatMap((field) => {
      const value = field.type === "html" ? html[field.name] : publicValue(field, entry, linked)
      return value === undefined ? [] : [[field.name, value] as const]
    })
    return { ...publicSummary(entry, shell, linked), fields: Object.fromEntries(fields), html } satisfies PublicDocument
  },
  Effect.catchTag("RenderFailed", Effect.die),
)

export const getPublished = Effect.fn("getPublished")(function* (id: string) {
  const document = yield* publishedDocument(id, yield* fallbackOrigin)
  return document ?? (yield* new NotFound({ message: `No document ${id.slice(0, 200)} is published.` }))
})

/** The public form of documents, the same in the JSON API and in themes. */
import type * as Schema from "effect/Schema"
import { formatInstant } from "../../../services/platform/Instant.ts"
import type { PublicMedia, PublicSummary } from "../../../services/site/api/PublicApi.ts"
import type { Field } from "../../../services/site/model/Collection.ts"
import { mediaUrl, widthsOf } from "../../../services/site/model/Media.ts"
import { type TermKind, termKindOf } from "../../../services/site/model/Term.ts"
import type { Entry, Globals, Linked } from "../../../services/site/public/PageData.ts"
import { fieldTypes } from "../fields/FieldTypes.ts"

export const publicMedia = (id: unknown, linked: Linked): PublicMedia | undefined => {
  const media = typeof id === "string" ? linked.media.get(id) : undefined
  if (media === undefined) return undefined
  const { name, contentType, alt, width, height } = media
  const url = mediaUrl(id as string, media)
  const narrower = widthsOf(media).map((offered) => `${url}?w=${offered} ${offered}w`)
  const srcset = narrower.length === 0 ? "" : [...narrower, `${url} ${width}w`].join(", ")
  return { url, name, contentType, alt, width, height, srcset }
}

export const fieldsOf = (entry: Entry, { collections }: Globals): ReadonlyArray<Field> =>
  collections.get(entry.collection)?.fields ?? []

/** The first media field that holds a picture. */
export const coverField = (entry: Entry, globals: Globals, linked: Linked): Field | undefined =>
  fieldsOf(entry, globals).find(
    ({ id, type }) => type === "media" && publicMedia(entry.values[id], linked)?.contentType.startsWith("image/"),
  )

export const publicSummary = (entry: Entry, globals: Globals, linked: Linked): PublicSummary => {
  const terms = (kind: TermKind): PublicSummary[TermKind] =>
    entry.terms.flatMap((id) => {
      const term = linked.terms.get(id)
      return term && termKindOf(id) === kind ? [{ id, name: term.name, url: `/${id}` }] : []
    })
  const cover = coverField(entry, globals, linked)
  return {
    id: entry.id,
    collection: entry.collection,
    url: entry.path,
    title: entry.title,
    excerpt: entry.excerpt,
    date: formatInstant(entry.date),
    publishedAt: formatInstant(entry.publishedAt),
    image: (cover && publicMedia(entry.values[cover.id], linked)) ?? null,
    tags: terms("tags"),
    categories: terms("categories"),
    authors: terms("authors"),
  }
}

export const publicLink = (id: unknown, linked: Linked) => {
  const document = typeof id === "string" ? linked.documents.get(id) : undefined
  return document && { id: id as string, url: document.path, title: document.title, excerpt: document.excerpt }
}

/** Undefined if the field has no value, or names something that visitors may not see. */
export const publicValue = ({ id, type }: Field, entry: Entry, linked: Linked): Schema.Json | undefined => {
  const [value, { target }] = [entry.values[id], fieldTypes[type]]
  return target === undefined ? value : { media: publicMedia, document: publicLink }[target](value, linked)
}

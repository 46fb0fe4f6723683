/** For bulk work on the values of all editions of many documents. */
import { Outdated } from "../../../services/site/Commits.ts"
import * as Effect from "effect/Effect"
import { Contents } from "../../../services/site/Contents.ts"
import type { Content } from "../../../services/site/model/Content.ts"
import { type Document, editionsOf, mapEditions } from "../../../services/site/model/Document.ts"

const maxBytes = 3_000_000

const contentIds = (document: Document): ReadonlyArray<string> => [
  ...new Set(editionsOf(document).map(({ content }) => content)),
]

/** The first documents, and at least one, whose contents fit in memory. A content that several editions name comes once. */
export const withContents = Effect.fnUntraced(function* <D extends { readonly state: Document }>(
  documents: ReadonlyArray<D>,
) {
  const store = yield* Contents
  const ids = documents.flatMap(({ state }) => contentIds(state))
  const read = ids.length === 0 ? [] : [...(yield* store.getSome(ids, maxBytes))]
  const loaded: Array<D & { readonly contents: ReadonlyArray<Content> }> = []
  for (let start = 0; start < read.length;) {
    const document = documents[loaded.length]!
    const end = start + contentIds(document.state).length
    if (end > read.length) read.push(yield* store.get(ids[end - 1]!))
    loaded.push({ ...document, contents: read.slice(start, end).filter((content) => content !== undefined) })
    start = end
  }
  return loaded
})

/** `replacements` maps the ids of contents to their successors, so a draft that equals its live edition still does. */
export const withReplaced = (document: Document, replacements: ReadonlyMap<string, Content>): Document =>
  mapEditions(document, (edition) => ({
    ...edition,
    content: replacements.get(edition.content)?.id ?? edition.content,
  }))

/** Reads one content for each item, with only a few megabytes of them in memory at a time. */
export const mapContents = Effect.fnUntraced(function* <Item, A, E, R>(
  items: ReadonlyArray<Item>,
  contentOf: (item: Item) => string,
  use: (item: Item, content: Content) => Effect.Effect<A, E, R>,
) {
  const store = yield* Contents
  const results: Array<A> = []
  while (results.length < items.length) {
    const rest = items.slice(results.length)
    for (const [index, content] of (yield* store.getSome(rest.map(contentOf), maxBytes)).entries()) {
      // An autosave has replaced it since its document was read.
      if (content === undefined) return yield* new Outdated({ entity: "document" })
      results.push(yield* use(rest[index]!, content))
    }
  }
  return results
})

/** For bulk work on the values of both editions of many documents. */
import * as Effect from "effect/Effect"
import { Contents } from "../../../services/site/Contents.ts"
import type { Content } from "../../../services/site/model/Content.ts"
import type { Document } from "../../../services/site/model/Document.ts"

const maxBytes = 3_000_000

const contentIds = ({ draft, live }: Document): ReadonlyArray<string> =>
  live === null || live.content === draft.content ? [draft.content] : [draft.content, live.content]

/** The first documents, and at least one, whose contents fit in memory. A content that both editions name comes once. */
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
export const withReplaced = (document: Document, replacements: ReadonlyMap<string, Content>): Document => {
  const { draft, live } = document
  const successor = (id: string): string => replacements.get(id)?.id ?? id
  return {
    ...document,
    draft: { ...draft, content: successor(draft.content) },
    live: live && { ...live, content: successor(live.content) },
  }
}

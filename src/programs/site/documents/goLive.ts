import * as Effect from "effect/Effect"
import { PathTaken } from "../../../services/site/Commits.ts"
import { Documents, type OpenDocument } from "../../../services/site/Documents.ts"
import { Entities } from "../../../services/site/Entities.ts"
import { published } from "../../../services/site/model/Document.ts"
import { type Change, changed } from "../../../services/site/model/Entity.ts"
import { fieldError, firstMissing } from "../../../services/site/model/FieldValues.ts"
import { isReserved } from "../../../services/site/model/Paths.ts"
import type { BadRequest } from "../../../services/platform/Refusals.ts"
import { addressWith } from "./address.ts"

export const requireComplete = ({ collection, content }: OpenDocument): Effect.Effect<void, BadRequest> => {
  const missing = firstMissing(collection.state, content.values)
  return missing
    ? Effect.fail(fieldError(missing.name, "It needs a value before the document is published"))
    : Effect.void
}

const requireFree = Effect.fnUntraced(function* (id: string, path: string) {
  const holders = yield* (yield* Documents).holdersOf([path])
  if (isReserved(path) || holders.some((holder) => holder.id !== id)) yield* new PathTaken({ path })
})

/** The changes that make the draft live: the document's, and a redirect if it has moved. */
export const goingLive = Effect.fnUntraced(function* ({ document, collection }: OpenDocument, now: number) {
  const { id, state } = document
  const placing = { id, collection: collection.state, date: state.draft.date ?? now }
  const draft = { ...state.draft, ...addressWith(state.draft, state.draft.slug, placing) }
  // A new pattern or the date can move it to an address that no save has checked.
  if (draft.path !== state.draft.path) yield* requireFree(id, draft.path)
  const changes: Array<Change> = [changed(document, published({ ...state, draft }, now))]

  const from = state.publishedPath
  if (from !== null && from !== draft.path) {
    const version = (yield* (yield* Entities).get("redirect", from))?.version ?? 0
    changes.push({ type: "redirect", id: from, version, state: { document: id } })
  }
  return changes
})

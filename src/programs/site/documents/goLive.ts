import * as Effect from "effect/Effect"
import { isReserved } from "../../../lib/site/Paths.ts"
import { fieldError, firstMissing } from "../../../lib/site/values/FieldValues.ts"
import type { BadRequest } from "../../../services/platform/Refusals.ts"
import type { Actor } from "../../../services/site/Access.ts"
import { PathTaken } from "../../../services/site/Commits.ts"
import { Documents, type OpenDocument } from "../../../services/site/Documents.ts"
import { Entities } from "../../../services/site/Entities.ts"
import { type Edition, published } from "../../../services/site/model/Document.ts"
import { type Change, changed, created } from "../../../services/site/model/Entity.ts"
import { addressWith, requireNothingHidden } from "./address.ts"

export const requireComplete = ({ collection, content }: OpenDocument): Effect.Effect<void, BadRequest> => {
  const missing = firstMissing(collection.state, content.values)
  return missing ? Effect.fail(fieldError(missing, "It needs a value before the document is published")) : Effect.void
}

const requireFree = Effect.fnUntraced(function* (id: string, path: string) {
  const holders = yield* (yield* Documents).holdersOf([path])
  if (isReserved(path) || holders.some((holder) => holder.id !== id)) yield* new PathTaken({ path })
})

type InCollection = Pick<OpenDocument, "document" | "collection">

/** The draft at its final address, which a new URL pattern or the date may have changed since the last save. */
const draftAt = ({ document: { id, state }, collection }: InCollection, now: number): Edition => ({
  ...state.draft,
  ...addressWith(state.draft, state.draft.slug, { id, collection: collection.state, date: state.draft.date ?? now }),
})

/** A redirect may have been made since the draft got its address and terms. */
export const requireMayGoLive = (actor: Pick<Actor, "permissions">, open: OpenDocument, now: number) => {
  const [{ path, terms }, { live }] = [draftAt(open, now), open.document.state]
  return requireNothingHidden(actor, open.document, {
    path: path === live?.path ? undefined : path,
    terms: terms.filter((term) => !live?.terms.includes(term)),
  })
}

/** The changes that make the draft live: the document's, and a redirect if it has moved. */
export const goingLive = Effect.fnUntraced(function* (open: InCollection, now: number) {
  const { document } = open
  const { id, state } = document
  const draft = draftAt(open, now)
  if (draft.path !== state.draft.path) yield* requireFree(id, draft.path)
  const changes: Array<Change> = [changed(document, published({ ...state, draft }, now))]

  const from = state.publishedPath
  return from === null || from === draft.path ? changes : [...changes, ...(yield* redirectAfterMove(id, from))]
})

/** A redirect that already exists at the old address is kept, unless it leads to a document that is gone. */
const redirectAfterMove = Effect.fnUntraced(function* (id: string, from: string) {
  const entities = yield* Entities
  const hidden = yield* entities.get("redirect", from)
  if (hidden === undefined) return [created("redirect", from, { document: id })]
  const isDead = "document" in hidden.state && (yield* entities.get("document", hidden.state.document)) === undefined
  return isDead ? [changed(hidden, { document: id })] : []
})

import { Collection } from "../../../services/site/model/Collection.ts"
import * as Effect from "effect/Effect"
import { isClosedToDocuments } from "../../../lib/site/Paths.ts"
import { fieldError, firstMissing } from "../../../lib/site/values/FieldValues.ts"
import { type BadRequest, Conflict } from "../../../services/platform/Refusals.ts"
import type { Actor } from "../../../services/site/Access.ts"
import { PathTaken } from "../../../services/site/Commits.ts"
import { Documents, type OpenDocument } from "../../../services/site/Documents.ts"
import { Entities } from "../../../services/site/Entities.ts"
import { type Edition, type FinalAddress, published } from "../../../services/site/model/Document.ts"
import { type Change, changed, created } from "../../../services/site/model/Entity.ts"
import { addressWith, requireNothingHidden, zoneOfAddresses } from "./address.ts"

export const requireComplete = ({ collection, content }: OpenDocument): Effect.Effect<void, BadRequest> => {
  const missing = firstMissing(collection.state, content.values)
  return missing ? Effect.fail(fieldError(missing, "It needs a value before the document is published")) : Effect.void
}

export const approvalNeeded = "It needs approval by someone other than who last edited it."

export const lacksApproval = ({ requiresApproval }: Collection, { approval }: Pick<Edition, "approval">): boolean =>
  requiresApproval === true && approval?.own !== false

export const requireApproved = ({ document, collection }: InCollection): Effect.Effect<void, Conflict> =>
  lacksApproval(collection.state, document.state.draft)
    ? Effect.fail(new Conflict({ message: approvalNeeded }))
    : Effect.void

/** Gives the guard that keeps it so until the commit. */
const requireFree = Effect.fnUntraced(function* (id: string, path: string) {
  const documents = yield* Documents
  const holders = yield* documents.holdersOf([path])
  if (isClosedToDocuments(path) || holders.some((holder) => holder.id !== id)) yield* new PathTaken({ path })
  return documents.requireFreePath(id, path)
})

type InCollection = Pick<OpenDocument, "document" | "collection">

/** The edition's final address, which a new URL pattern or the date may have changed since it was saved. */
export const placementOf = (
  { document: { id }, collection }: InCollection,
  edition: Edition,
  now: number,
  timeZone: string,
): FinalAddress => {
  const date = edition.date ?? now
  const { slug, path, pinned } = addressWith(edition, edition.slug, {
    id,
    collection: collection.state,
    date,
    locale: edition.locale,
    timeZone,
    editions: [edition],
  })
  return { slug, path, pinned, date }
}

/** A redirect may have been made since an edition got its address and terms. Without `edition`, it is the draft. */
export const requireMayGoLive = Effect.fnUntraced(function* (
  actor: Pick<Actor, "permissions">,
  documents: ReadonlyArray<InCollection & { readonly edition?: Edition }>,
  now: number,
) {
  if (actor.permissions.includes("organize")) return
  const timeZone = yield* zoneOfAddresses(...documents.map(({ collection }) => collection))
  const arrivals = documents.map(({ document, collection, edition = document.state.draft }) => {
    const [{ path }, { live }] = [placementOf({ document, collection }, edition, now, timeZone), document.state]
    const terms = edition.terms.filter((term) => live?.locale !== edition.locale || !live?.terms.includes(term))
    return { document, path: path === live?.path ? undefined : path, terms, locale: edition.locale }
  })
  yield* requireNothingHidden(actor, arrivals)
})

/** The changes that make the draft live: the document's, and a redirect if it has moved. `free` guards a new address. */
export const goingLive = Effect.fnUntraced(function* (open: InCollection, now: number, timeZone?: string) {
  const { document } = open
  const { id, state } = document
  yield* requireApproved(open)
  const placement = placementOf(open, state.draft, now, timeZone ?? (yield* zoneOfAddresses(open.collection)))
  const free = placement.path === state.draft.path ? [] : yield* requireFree(id, placement.path)
  const redirects = yield* redirectsAfterMoves([{ id, from: state.publishedPath, to: placement.path }])
  const changes: ReadonlyArray<Change> = [changed(document, published(state, now, placement)), ...redirects]
  return { changes, free }
})

/** A redirect that already exists at an old address is kept, unless it leads to a document that is gone. */
export const redirectsAfterMoves = Effect.fnUntraced(function* (
  documents: ReadonlyArray<{ readonly id: string; readonly from: string | null; readonly to: string }>,
) {
  const entities = yield* Entities
  const moves = new Map(
    documents.flatMap(({ id, from, to }) => (from === null || from === to || from === "/" ? [] : [[from, id]])),
  )
  const existing = yield* entities.getMany("redirect", [...moves.keys()])
  const targets = [...existing.values()].flatMap(({ state }) => ("document" in state ? state.document : []))
  const present = yield* entities.getMany("document", targets)
  return [...moves].flatMap(([from, document]): ReadonlyArray<Change<"redirect">> => {
    const hidden = existing.get(from)
    if (hidden === undefined) return [created("redirect", from, { document })]
    return "document" in hidden.state && !present.has(hidden.state.document) ? [changed(hidden, { document })] : []
  })
})

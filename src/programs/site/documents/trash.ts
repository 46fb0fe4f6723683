import * as Effect from "effect/Effect"
import { Conflict } from "../../../services/platform/Refusals.ts"
import { actingOn, permit } from "../../../services/site/Access.ts"
import { InUse } from "../../../services/site/api/DocumentsApi.ts"
import { Documents } from "../../../services/site/Documents.ts"
import { withdrawn } from "../../../services/site/model/Document.ts"
import { changed } from "../../../services/site/model/Entity.ts"
import { limits } from "../../../services/site/model/Limits.ts"
import { commitAsActor, contending } from "../commit.ts"
import { takeDown } from "../publish/requests.ts"
import { freeAddress } from "./address.ts"
import { openDocument } from "./open.ts"

export const trashDocument = Effect.fn("trashDocument")(function* (id: string) {
  const { document } = yield* openDocument(id)
  const actor = yield* actingOn(document.state.owner)
  if (document.state.trashed) return
  if (document.state.live || document.state.schedule) yield* permit(actor, "publish")
  const trashed = { ...withdrawn(document.state), trashed: true }
  if (document.state.live) yield* takeDown(document, trashed, "trash")
  else yield* commitAsActor({ action: "trash", changes: [changed(document, trashed)] })
}, contending)

/** It comes back as a draft, under a numbered slug if its own was taken meanwhile. */
export const recoverDocument = Effect.fn("recoverDocument")(function* (id: string) {
  const documents = yield* Documents
  const { document, collection, updatedAt } = yield* openDocument(id)
  yield* actingOn(document.state.owner)
  if (!document.state.trashed) return
  const before = document.state.draft
  const taken = (yield* documents.holdersOf([before.path])).length > 0
  const placing = { id, collection: collection.state, date: before.date ?? updatedAt }
  const draft = taken ? { ...before, ...(yield* freeAddress(before, before.slug, placing)) } : before
  yield* commitAsActor(
    { action: "recover", changes: [changed(document, { ...document.state, draft, trashed: false })] },
    documents.requireFreePath(id, draft.path),
  )
}, contending)

/** Refuses, with the list, while documents name the target. Gives the guard that keeps it so until the commit. */
export const requireUnused = Effect.fnUntraced(function* (target: string) {
  const documents = yield* Documents
  const uses = yield* documents.usesOf(target, limits.pageSize)
  if (uses.length === 0) return documents.requireUnused(target)
  const titles = uses.slice(0, 5).map(({ title }) => `"${title || "Untitled"}"`)
  const more = uses.length > titles.length ? " and others" : ""
  return yield* new InUse({ uses, message: `It is used by ${titles.join(", ")}${more}.` })
})

/** Takes a document out of the trash for good. Its history stays, so a rewind can bring it back. */
export const eraseDocument = Effect.fn("eraseDocument")(function* (id: string) {
  const { document } = yield* openDocument(id)
  yield* actingOn(document.state.owner)
  if (!document.state.trashed) return yield* new Conflict({ message: "Only a document in the trash can be erased." })
  yield* commitAsActor({ action: "erase", changes: [changed(document, null)] }, yield* requireUnused(id))
}, contending)

/** Making, renaming and deleting releases. */
import { withoutPin } from "../../../services/site/model/Document.ts"
import { pendingTypes } from "../../../services/site/model/Release.ts"
import { openRelease, releaseHead, requireChangeable } from "./open.ts"
import { newId } from "../../../services/site/model/Ids.ts"
import { commitAsActor, retryOnConflict } from "../commit.ts"
import { changed, created } from "../../../services/site/model/Entity.ts"
import { type ReleaseHead, Releases } from "../../../services/site/releases/Releases.ts"
import * as Effect from "effect/Effect"
import { actingOn, CurrentActor, permit } from "../../../services/site/Access.ts"

export const createRelease = Effect.fn("createRelease")(function* (name: string, { reuse = false } = {}) {
  const { id: owner, token, collections } = yield* CurrentActor
  const id = yield* newId("release")
  const state = {
    name,
    owner,
    ...(token !== undefined && { token }),
    ...(collections && { collections }),
    schedule: null,
    published: null,
  }
  const namesake = reuse ? yield* (yield* Releases).namesake(state) : undefined
  if (namesake) return namesake
  const guard = reuse ? (yield* Releases).requireNoNamesake(state) : []
  const version = yield* commitAsActor({ action: "create", changes: [created("release", id, state)] }, guard)
  const head: ReleaseHead = { release: { type: "release", id, version, state }, revision: version, size: 0 }
  return head
}, retryOnConflict)

export const renameRelease = Effect.fn("renameRelease")(function* (id: string, name: string) {
  const { release } = yield* releaseHead(id)
  yield* actingOn(release.state.owner)
  yield* commitAsActor({ action: "save", changes: [changed(release, { ...release.state, name })] })
}, retryOnConflict)

/** Drafts stay, and so does all that is live. A release that is live can no longer be undone. */
export const deleteRelease = Effect.fn("deleteRelease")(function* (id: string) {
  const open = yield* openRelease(id)
  const actor = yield* actingOn(open.release.state.owner)
  if (open.release.state.published) yield* permit(actor, "publish")
  else yield* requireChangeable(open)
  // Those changes exist nowhere else.
  for (const { pending } of open.changes) yield* permit(actor, pendingTypes[pending.state.type])
  const changes = [
    changed(open.release, null),
    ...open.documents.map(({ document }) => changed(document, withoutPin(document.state, id))),
    ...open.changes.map(({ pending }) => changed(pending, null)),
  ]
  yield* commitAsActor({ action: "discard release", changes }, (yield* Releases).requireUnchanged(open))
}, retryOnConflict)

/** Throwing an agent's work away. If its drafts stayed, whoever next published one would publish what was turned down. */
import * as Effect from "effect/Effect"
import { Conflict } from "../../../services/platform/Refusals.ts"
import { actingOn } from "../../../services/site/Access.ts"
import { Entities, type Version } from "../../../services/site/Entities.ts"
import { editionsOf, sameEdition, withoutPin } from "../../../services/site/model/Document.ts"
import type { Entity } from "../../../services/site/model/Entity.ts"
import { revertDocument } from "../documents/revert.ts"
import { trashDocument } from "../documents/trash.ts"
import { deleteRelease } from "./manage.ts"
import { openRelease, requireChangeable } from "./open.ts"
import { takeOutDocument } from "./pins.ts"

/** Each takes about fifteen of the thousand queries that D1 allows a request. */
const documentsPerRequest = 40

const versionsLookedAt = 200

/**
 * The newest version whose draft the release's maker did not write, or that is live or planned elsewhere. It is "none"
 * if the maker wrote the whole document, and undefined if history does not say.
 */
const versionToKeep = (
  versions: ReadonlyArray<Version<"document">>,
  release: Entity<"release">,
): number | "none" | undefined => {
  for (const [index, { version, state, action, actor, token }] of versions.entries()) {
    if (state === null) return undefined
    const others = editionsOf(withoutPin(state, release.id)).slice(1)
    if (state.schedule || others.some((edition) => sameEdition(edition, state.draft))) return version
    const isMakers = actor === release.state.owner && token === release.state.token
    if (action === "create") return isMakers ? "none" : version
    const before = versions[index + 1]?.state
    if (!before) return undefined
    if (!isMakers && action !== "migrate" && !sameEdition(before.draft, state.draft)) return version
  }
  return undefined
}

/** Says whether the draft was taken back. One that someone else has edited since is theirs to judge. */
const discardDraft = Effect.fnUntraced(function* (id: string, release: Entity<"release">) {
  const versions = yield* (yield* Entities).history("document", id, { limit: versionsLookedAt })
  const [latest, to] = [versions[0], versionToKeep(versions, release)]
  if (!latest?.state || to === undefined) return false
  if (latest.state.trashed) return true
  if (to === "none") return yield* Effect.as(trashDocument(id), true)
  const kept = versions.find(({ version }) => version === to)?.state
  if (!kept || sameEdition(kept.draft, latest.state.draft)) return false
  return yield* revertDocument(id, { to, version: latest.version, address: true, deletedFiles: "leave" }).pipe(
    Effect.as(true),
    // Its old address is taken, or an old value no longer fits.
    Effect.catchTag(["BadRequest", "Conflict", "FilesDeleted"], () => Effect.succeed(false)),
  )
})

/** Takes some of the documents out of the release and back to what they were, and deletes it once none is left. */
export const discardRelease = Effect.fn("discardRelease")(function* (id: string) {
  const open = yield* openRelease(id)
  yield* actingOn(open.release.state.owner)
  yield* requireChangeable(open)
  if (open.release.state.schedule) return yield* new Conflict({ message: "It is scheduled. Cancel that first." })
  const kept: Array<{ readonly id: string; readonly title: string }> = []
  for (const { document, title, pin } of open.documents.slice(0, documentsPerRequest)) {
    if (pin.edition && !(yield* discardDraft(document.id, open.release))) kept.push({ id: document.id, title })
    yield* takeOutDocument(id, document.id)
  }
  const remaining = Math.max(open.documents.length - documentsPerRequest, 0)
  if (remaining === 0) yield* deleteRelease(id)
  return { kept, remaining }
})

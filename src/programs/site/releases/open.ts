/** Finding a release, and who may change it. */
import { requireSeen } from "../commit.ts"
import { limits } from "../../../services/site/model/Limits.ts"
import { type ReleaseHead, Releases } from "../../../services/site/releases/Releases.ts"
import { Entities } from "../../../services/site/Entities.ts"
import * as Effect from "effect/Effect"
import { Document } from "../../../services/site/model/Document.ts"
import { CurrentActor, isCurrentActor } from "../../../services/site/Access.ts"
import { Conflict, Forbidden, missing, TooLarge } from "../../../services/platform/Refusals.ts"
import { type Change, changed } from "../../../services/site/model/Entity.ts"

/** A token that is limited to collections knows only of its own releases. */
const known = Effect.fnUntraced(function* <R extends ReleaseHead>(id: string, found: R | undefined) {
  const { token, collections } = yield* CurrentActor
  return found && (collections === undefined || found.release.state.token === token)
    ? found
    : yield* missing("release", id)
})

export const releaseHead = Effect.fnUntraced(function* (id: string) {
  return yield* known(id, yield* (yield* Releases).head(id))
})

export const openRelease = Effect.fnUntraced(function* (id: string) {
  return yield* known(id, yield* (yield* Releases).open(id))
})

/** Without `collection`, it asks for a menu, redirect, term or setting. */
export const requireRoomFor = ({ release: { state } }: ReleaseHead, collection = ""): Effect.Effect<void, Conflict> =>
  state.collections === undefined || state.collections.includes(collection)
    ? Effect.void
    : Effect.fail(
        new Conflict({
          message: `"${state.name}" was made by a token for ${state.collections.join(", ")}, and can hold nothing else.`,
        }),
      )

/** The releases that hold any of the documents and are not live yet, by id. */
export const releasesHolding = Effect.fnUntraced(function* (...documents: ReadonlyArray<Document>) {
  const ids = new Set(documents.flatMap(({ pins = [] }) => pins.map(({ release }) => release)))
  const releases = yield* (yield* Entities).getMany("release", [...ids])
  return new Map(releases.entries().filter(([, { state }]) => state.published === null))
})

/** Anyone who writes may add to an open release. A change to a scheduled one will go live, so it counts as publishing. */
export const requireChangeable = Effect.fnUntraced(function* ({ release: { state } }: ReleaseHead) {
  if (state.published)
    return yield* new Conflict({ message: `"${state.name}" is live. Undo it, or make another release.` })
  if (state.schedule === null) return
  const [{ permissions }, { by = "" }] = [yield* CurrentActor, state.schedule]
  if (permissions.includes("publish") && (permissions.includes("others") || (yield* isCurrentActor(by)))) return
  yield* new Forbidden({ message: `"${state.name}" is scheduled. Ask an editor, or whoever scheduled it.` })
})

export const requireRevision = ({ release, revision }: ReleaseHead, seen: number | undefined) =>
  requireSeen({ ...release, version: revision }, seen)

/** The release as a change that adds `added` to its size leaves it. */
export const resized = ({ release }: ReleaseHead, added: number): Change<"release"> => {
  const { schedule } = release.state
  return changed(release, { ...release.state, schedule: schedule && { ...schedule, size: schedule.size + added } })
}

export const tooLarge = (): TooLarge =>
  new TooLarge({ message: `A release holds at most ${limits.changesPerRelease} changes. Make another for the rest.` })

/** Submitting a draft, and what an editor makes of it. An approval is part of the edition, so it goes wherever that goes. */
import { retryOnConflict } from "../commit.ts"
import { requireDraftSeen } from "../documents/save.ts"
import { openRelease, requireChangeable, requireRevision } from "../releases/open.ts"
import { openDocument, openToChange } from "../documents/open.ts"
import { lacksApproval } from "../documents/goLive.ts"
import * as Struct from "effect/Struct"
import { Reviews } from "../../../services/site/Reviews.ts"
import { commitReview, type Reviewed } from "./notes.ts"
import { ReviewRequest } from "../../../services/site/api/ReviewApi.ts"
import { Releases } from "../../../services/site/releases/Releases.ts"
import type { OpenDocument } from "../../../services/site/Documents.ts"
import { NoteKind } from "../../../services/site/model/Note.ts"
import { Forbidden } from "../../../services/platform/Refusals.ts"
import * as Equal from "effect/Equal"
import * as Effect from "effect/Effect"
import { Document, Edition, mapEditions, sameEdition } from "../../../services/site/model/Document.ts"
import { actingOn, CurrentActor } from "../../../services/site/Access.ts"

type Approval = Edition["approval"]

/** Gives or takes away the approval of one edition, in the draft and in any pin that holds the same. */
const withApproval = (document: Document, edition: Edition, approval: Approval): Document => ({
  ...mapEditions(document, (other) => {
    if (!sameEdition(other, edition)) return other
    return approval ? { ...other, approval } : (Struct.omit(other, ["approval"]) as typeof other)
  }),
  live: document.live,
})

/** An approval by a second person is not replaced by the writer's own. */
const better = (held: Approval, given: NonNullable<Approval>): Approval =>
  held?.own === false && given.own ? held : given

/** A repeat, as after a double click or a lost reply, changes nothing and leaves no second note. */
const isRepeat = Effect.fnUntraced(function* (kind: NoteKind, text: string, { document, state }: Reviewed) {
  if (!Equal.equals(state, document.state)) return false
  const [last] = yield* (yield* Reviews).notes(document.id, 1)
  return last?.state.kind === kind && last.state.text === text && last.state.by === (yield* CurrentActor).id
})

const reviewStep = <E, R>(kind: NoteKind, next: (open: OpenDocument) => Effect.Effect<Document, E, R>) =>
  Effect.fn(`review ${kind}`)(function* (id: string, { note = "", version }: ReviewRequest = {}) {
    const open = yield* openToChange(id)
    yield* requireDraftSeen(open.document, version)
    const reviewed = { document: open.document, title: open.content.title, state: yield* next(open) }
    if (!(yield* isRepeat(kind, note.trim(), reviewed))) yield* commitReview(kind, note.trim(), [reviewed])
    return yield* openDocument(id)
  }, retryOnConflict)

export const submit = reviewStep("submitted", ({ document: { state } }) =>
  Effect.succeed({ ...state, review: "submitted" }),
)

export const comment = reviewStep("commented", ({ document }) => Effect.succeed(document.state))

export const requestChanges = reviewStep("changes-requested", ({ document: { state } }) =>
  Effect.succeed({ ...withApproval(state, state.draft, undefined), review: "changes-requested" }),
)

export const approve = reviewStep(
  "approved",
  Effect.fnUntraced(function* ({ document, collection }) {
    const { id: by } = yield* CurrentActor
    const own = (yield* (yield* Reviews).writtenBy(by, [document])).size > 0
    if (own && collection.state.requiresApproval) {
      return yield* new Forbidden({ message: "You were the last to edit this draft, so someone else must approve it." })
    }
    const { draft } = document.state
    return {
      ...withApproval(document.state, draft, better(draft.approval, { by, own })),
      review: "submitted",
    } satisfies Document
  }),
)

export const approveRelease = Effect.fn("approveRelease")(function* (
  id: string,
  { note = "", version }: ReviewRequest = {},
) {
  const open = yield* openRelease(id)
  if (open.release.state.published) yield* requireChangeable(open)
  yield* requireRevision(open, version)
  const waiting = open.documents.filter(
    ({ pin, collection }) => pin.edition && (!pin.edition.approval || lacksApproval(collection.state, pin.edition)),
  )
  for (const owner of new Set(waiting.map(({ document }) => document.state.owner))) yield* actingOn(owner)
  const { id: by } = yield* CurrentActor
  const written = yield* (yield* Reviews).writtenBy(
    by,
    waiting.map(({ document, pin }) => ({ id: document.id, version: pin.version })),
  )
  const reviewed = waiting.flatMap(({ document, collection, pin, title }): ReadonlyArray<Reviewed> => {
    const own = written.has(document.id)
    if (own && collection.state.requiresApproval) return []
    return [{ document, title, state: withApproval(document.state, pin.edition!, { by, own }) }]
  })
  if (reviewed.length > 0)
    yield* commitReview("approved", note.trim(), reviewed, (yield* Releases).requireUnchanged(open))
  return { approved: reviewed.length, own: waiting.length - reviewed.length }
}, retryOnConflict)

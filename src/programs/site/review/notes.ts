/** Each step of a review leaves a note, and raises an event in the same batch. */
import { wakePluginsSoon } from "../packages/events.ts"
import { newId } from "../../../services/site/model/Ids.ts"
import { limits } from "../../../services/site/model/Limits.ts"
import { commitAsActor, existing } from "../commit.ts"
import type { Write } from "../../../services/platform/Batch.ts"
import { Reviews } from "../../../services/site/Reviews.ts"
import { NoteKind } from "../../../services/site/model/Note.ts"
import { NoteDetail } from "../../../services/site/api/ReviewApi.ts"
import { EventType } from "../../../services/site/packages/Manifest.ts"
import * as Effect from "effect/Effect"
import { Document, reviewStatusOf } from "../../../services/site/model/Document.ts"
import { Deliveries, type PluginEvent } from "../../../services/site/packages/Deliveries.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import * as Clock from "effect/Clock"
import { type Change, changed, created, type Entity } from "../../../services/site/model/Entity.ts"

export interface Reviewed {
  readonly document: Entity<"document">
  readonly title: string
  /** The document after the step. */
  readonly state: Document
}

const eventOf = (type: EventType, id: string, documentId: string, title: string, note: string) =>
  Effect.gen(function* () {
    const event: PluginEvent = {
      id,
      type,
      data: { documentId, title, by: (yield* CurrentActor).name, note },
      at: yield* Clock.currentTimeMillis,
    }
    return event
  })

const actions: Record<NoteKind, string> = {
  submitted: "submit",
  approved: "approve",
  "changes-requested": "request changes",
  commented: "comment",
}

export const commitReview = Effect.fnUntraced(function* (
  kind: NoteKind,
  text: string,
  reviewed: ReadonlyArray<Reviewed>,
  ...alongside: ReadonlyArray<Write>
) {
  const [{ id: by, token }, at] = [yield* CurrentActor, yield* Clock.currentTimeMillis]
  const [changes, events]: [Array<Change>, Array<PluginEvent>] = [[], []]
  for (const { document, title, state } of reviewed) {
    const id = yield* newId("note")
    const note = { kind, text, version: document.version, at, by, ...(token !== undefined && { token }) }
    changes.push(created("note", `${document.id}/${id}`, note))
    if (kind !== "commented") changes.push(changed(document, state))
    events.push(yield* eventOf(kind, id, document.id, title, text))
  }
  const assumes = reviewed.map(({ document }) => document)
  yield* commitAsActor({ action: actions[kind], changes, assumes }, (yield* Deliveries).queue(events), ...alongside)
  yield* wakePluginsSoon
})

/** For the batch of an edit. Nothing unless the draft that it replaces was approved and waiting. */
export const approvalVoided = Effect.fnUntraced(function* ({ id, state }: Entity<"document">, title: string) {
  if (reviewStatusOf(state) !== "approved") return []
  return (yield* Deliveries).queue([yield* eventOf("approval-voided", yield* newId("event"), id, title, "")])
})

export const listNotes = Effect.fn("listNotes")(function* (id: string) {
  yield* existing("document", id)
  const notes = yield* (yield* Reviews).notes(id, limits.listLength)
  return { notes: notes.toReversed().map((note): NoteDetail => ({ id: note.id, ...note.state })) }
})

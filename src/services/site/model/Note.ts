import * as Schema from "effect/Schema"
import type { EntityDefinition } from "./EntityDefinition.ts"

export const NoteKind = Schema.Literals(["submitted", "approved", "changes-requested", "commented"])
export type NoteKind = typeof NoteKind.Type

/** One entry in the review of a document. Its id is the document's, a slash, and an id that sorts by age. */
export const Note = Schema.Struct({
  kind: NoteKind,
  text: Schema.String,
  /** The version of the document that it is about. */
  version: Schema.Int,
  at: Schema.Int,
  by: Schema.String,
  token: Schema.optionalKey(Schema.String),
})
export type Note = typeof Note.Type

export const noteEntity: EntityDefinition<Note> = {
  schema: Note,
  noun: "review note",
  stales: "no page",
  label: "kind",
}

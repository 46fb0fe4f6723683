import { send } from "../../shell/requests.ts"
import { inTime } from "../inTime.ts"
import { Draft } from "./Draft.ts"
import type { Note } from "./Recovery.ts"
import { openDocument } from "./requests.ts"

/** Saves a note without an editor. It takes no lock, so an editor that opens meanwhile takes over. Says if all went. */
export const sendLeft = async (person: string, note: Note): Promise<boolean> => {
  const opening = openDocument(note.place.collection, note.place.document).pipe(inTime(JSON.stringify(note).length))
  const draft = new Draft(person, await send(opening))
  draft.resume(note)
  await draft.save()
  if (draft.state.error) throw draft.state.error
  return draft.state.edits.length === 0
}

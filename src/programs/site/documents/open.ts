import * as Effect from "effect/Effect"
import { Conflict, missing } from "../../../services/platform/Refusals.ts"
import { actingOn } from "../../../services/site/Access.ts"
import { Documents } from "../../../services/site/Documents.ts"

export const openDocument = Effect.fnUntraced(function* (id: string) {
  const open = yield* (yield* Documents).open(id)
  return open ?? (yield* missing("document", id))
})

/** A document outside the trash that the current actor may change. */
export const openToChange = Effect.fnUntraced(function* (id: string) {
  const open = yield* openDocument(id)
  yield* actingOn(open.document.state.owner)
  if (open.document.state.trashed)
    return yield* new Conflict({ message: "The document is in the trash. Recover it first." })
  return open
})

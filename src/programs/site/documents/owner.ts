import * as Effect from "effect/Effect"
import { invalid } from "../../../services/platform/Refusals.ts"
import { changed } from "../../../services/site/model/Entity.ts"
import { People } from "../../../services/site/People.ts"
import { commitAsActor, retryOnConflict } from "../commit.ts"
import { holdUnauthorized } from "../publish/holdSchedules.ts"
import { openDocument } from "./open.ts"

/** The owner is who may change the document without the permission `others`. Its bylines stay as they are. */
export const changeOwner = Effect.fn("changeOwner")(function* (id: string, owner: string) {
  const { document } = yield* openDocument(id)
  if ((yield* (yield* People).get(owner)) === undefined) {
    return yield* invalid(["owner"], "Choose someone who has an account.")
  }
  if (document.state.owner === owner) return
  yield* commitAsActor({ action: "change owner", changes: [changed(document, { ...document.state, owner })] })
  // The last owner may have scheduled it, and may no longer publish it.
  if (document.state.schedule) yield* holdUnauthorized
}, retryOnConflict)

/** How an open editor hears of other people, and of their changes. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { missing } from "../../../services/platform/Refusals.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import type { News } from "../../../services/site/api/DocumentsApi.ts"
import { Presence } from "../../../services/site/Presence.ts"
import { openDocument } from "./open.ts"
import { detailOf } from "./present.ts"

export const checkIn = Effect.fn("checkIn")(function* (id: string, seen: number) {
  const found = yield* (yield* Presence).checkIn(id, (yield* CurrentActor).id, yield* Clock.currentTimeMillis)
  if (found === undefined) return yield* missing("document", id)
  const { version, ...news } = found
  if (version === seen) return news as News
  const open = yield* openDocument(id)
  return { ...news, collectionVersion: open.collection.version, document: detailOf(open) }
})

export const leave = Effect.fn("leave")(function* (id: string) {
  yield* (yield* Presence).leave(id, (yield* CurrentActor).id)
})

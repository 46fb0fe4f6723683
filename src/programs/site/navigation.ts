/** Menus, and what they share with redirects. */
import * as Effect from "effect/Effect"
import { Entities } from "../../services/site/Entities.ts"
import { changed, type EntityRef, type EntityType } from "../../services/site/model/Entity.ts"
import type { Menu } from "../../services/site/model/Navigation.ts"
import { commitAsActor, retryOnConflict, existing, requireSeen } from "./commit.ts"

/** The entity as it is, or version 0 if there is none. */
export const latest = Effect.fnUntraced(function* <T extends EntityType>(
  type: T,
  id: string,
  seen: number | undefined,
) {
  const entity: EntityRef<T> = (yield* (yield* Entities).get(type, id)) ?? { type, id, version: 0 }
  yield* requireSeen(entity, seen)
  return entity
})

export const deleteEntity = Effect.fn("deleteEntity")(function* (type: "menu" | "redirect" | "term", id: string) {
  yield* commitAsActor({ action: "delete", changes: [changed(yield* existing(type, id), null)] })
}, retryOnConflict)

export const saveMenu = Effect.fn("saveMenu")(function* (id: string, menu: Menu, seen?: number) {
  const version = yield* commitAsActor({ action: "save", changes: [changed(yield* latest("menu", id, seen), menu)] })
  return { id, version, ...menu }
}, retryOnConflict)

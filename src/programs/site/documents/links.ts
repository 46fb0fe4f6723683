/** What a draft points at: media and other documents. */
import * as Effect from "effect/Effect"
import { BadRequest } from "../../../services/platform/Refusals.ts"
import { Entities } from "../../../services/site/Entities.ts"
import type { Collection } from "../../../services/site/model/Collection.ts"
import type { Values } from "../../../services/site/model/Content.ts"
import type { Entity, EntityRef } from "../../../services/site/model/Entity.ts"
import { fieldError } from "../../../services/site/model/FieldValues.ts"

/** Checks the media and reference values that the edit changed. The commit must assume what this gives. */
export const checkTargets = Effect.fnUntraced(function* (collection: Collection, before: Values, after: Values) {
  const entities = yield* Entities
  const assumes: Array<EntityRef> = []
  for (const field of collection.fields) {
    const id = after[field.id]
    if (typeof id !== "string" || id === before[field.id]) continue
    if (field.type === "media") {
      const media = yield* entities.get("media", id)
      if (media?.state.deletedAt !== null)
        return yield* fieldError(field.name, `There is no media file ${id.slice(0, 200)}`)
      assumes.push(media)
    } else if (field.type === "reference") {
      const target = yield* entities.get("document", id)
      if (target?.state.trashed !== false)
        return yield* fieldError(field.name, `There is no document ${id.slice(0, 200)}`)
      if (field.collection !== undefined && target.state.collection !== field.collection) {
        return yield* fieldError(
          field.name,
          `Expected a document in ${field.collection}, not in ${target.state.collection}`,
        )
      }
      assumes.push(target)
    }
  }
  return assumes
})

/** The parent must exist, and must not descend from the document. The commit must assume what this gives. */
export const checkParent = Effect.fnUntraced(function* (id: string, parent: string | null) {
  const entities = yield* Entities
  const ancestors: Array<Entity<"document">> = []
  for (let next = parent; next !== null;) {
    const ancestor: Entity<"document"> | undefined = yield* entities.get("document", next)
    if (ancestor === undefined && ancestors.length > 0) break
    if (ancestor === undefined) return yield* new BadRequest({ field: "parent", message: "The parent does not exist." })
    if (next === id || ancestors.some((seen) => seen.id === ancestor.id)) {
      return yield* new BadRequest({ field: "parent", message: "A document cannot be its own ancestor." })
    }
    ancestors.push(ancestor)
    next = ancestor.state.draft.parent
  }
  return ancestors
})

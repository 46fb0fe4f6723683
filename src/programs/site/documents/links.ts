/** What a draft points at: terms, media and other documents. */
import * as Effect from "effect/Effect"
import { BadRequest } from "../../../services/platform/Refusals.ts"
import type { Edits } from "../../../services/site/api/DocumentsApi.ts"
import { Entities } from "../../../services/site/Entities.ts"
import type { Collection } from "../../../services/site/model/Collection.ts"
import type { Values } from "../../../services/site/model/Content.ts"
import { type Change, created, type Entity, type EntityRef } from "../../../services/site/model/Entity.ts"
import { fieldError } from "../../../services/site/model/FieldValues.ts"
import { isNamed, termId, TermKind, termKindOf } from "../../../services/site/model/Term.ts"

/** The draft's terms after the edits. A name that is new to the site becomes a term. */
export const editedTerms = Effect.fnUntraced(function* (current: ReadonlyArray<Entity<"term">>, edits: Edits) {
  const entities = yield* Entities
  const added = TermKind.literals.flatMap((kind) =>
    (edits[kind] ?? []).filter((name) => !current.some((term) => isNamed(term, kind, name))),
  )
  // A renamed term keeps its id, so its new name must lead back to it.
  const candidates = [...current, ...(yield* entities.termsNamed(added.map((name) => name.trim())))]
  const named = new Map<string, string>()
  for (const kind of TermKind.literals) {
    const held = current.filter(({ id }) => termKindOf(id) === kind)
    if (edits[kind] === undefined) for (const { id, state } of held) named.set(id, state.name)
    for (const name of edits[kind] ?? []) {
      const id = candidates.find((term) => isNamed(term, kind, name))?.id ?? termId(kind, name)
      if (!named.has(id)) named.set(id, name.trim())
    }
  }
  const known = new Map(candidates.map((term) => [term.id, term]))
  const found = yield* entities.getMany(
    "term",
    [...named.keys()].filter((id) => !known.has(id)),
  )
  const changes: Array<Change<"term">> = []
  const terms = Array.from(named, ([id, name]): Entity<"term"> => {
    const term = known.get(id) ?? found.get(id)
    if (term) return term
    const state = { name, description: "" }
    changes.push(created("term", id, state))
    return { type: "term", id, version: 0, state }
  })
  return { terms, changes }
})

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

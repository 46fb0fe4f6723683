/** Menus, settings, terms, redirects and collections. What the site already has stays, unless the import may overwrite. */
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import type { EntityItem } from "../../../../../lib/site/sources/Items.ts"
import { Documents } from "../../../../../services/site/Documents.ts"
import {
  type Existing,
  importAction,
  type ImportParams,
  Imports,
  type Skip,
} from "../../../../../services/site/Imports.ts"
import type { Collection } from "../../../../../services/site/model/Collection.ts"
import { type Change, changed } from "../../../../../services/site/model/Entity.ts"
import type { Term } from "../../../../../services/site/model/Term.ts"
import { commitAsRun } from "../../commitAsRun.ts"

const keptOwn = "The site has its own, which was kept."

const isOnlyNamed = ({ description, body, picture, translations }: Term): boolean =>
  !(description || body || picture || translations)

/** Stored values depend on a collection's fields, so one that has documents only ever gains fields. */
const merged = Effect.fnUntraced(function* (
  { id, state, action }: Existing<"collection">,
  wanted: Collection,
  overwrite: boolean,
) {
  const documents = yield* Documents
  const some = yield* Effect.all([
    documents.list({ collection: id, limit: 1 }),
    documents.list({ collection: id, status: "trashed", limit: 1 }),
  ])
  if (some.flat().length === 0 && (overwrite || action === "install"))
    return { state: wanted, guard: documents.requireEmpty(id) }
  const added = wanted.fields.filter(
    (field) => !state.fields.some((own) => own.name === field.name || own.id === field.id),
  )
  return { state: { ...state, fields: [...state.fields, ...added] }, guard: [] }
})

export const writeStructure = Effect.fn("writeStructure")(function* (
  part: ReadonlyArray<EntityItem>,
  { overwrite }: ImportParams,
) {
  const imports = yield* Imports
  const changes: Array<Change> = []
  const guards = []
  const skipped: Array<Skip> = []
  const groups = yield* Effect.forEach(
    Map.groupBy(part, (item) => item.type),
    ([type, group]) =>
      Effect.map(
        imports.existing(
          type,
          group.map(({ id }) => id),
        ),
        (existing) => ({ type, group, existing }),
      ),
    { concurrency: 6 },
  )
  for (const { type, group, existing } of groups) {
    for (const wanted of group) {
      const { id, state } = wanted
      const current = existing.get(id)
      if (current === undefined) changes.push({ type, id, version: 0, state })
      else if (wanted.type === "collection") {
        const collection = yield* merged(current as Existing<"collection">, wanted.state, overwrite)
        if (!Equal.equals(collection.state, current.state)) changes.push(changed(current, collection.state))
        guards.push(collection.guard)
      } else if (wanted.type === "setting" && id === "languages") {
        // The site only ever gains languages, since it may have documents in any of its own.
        const value = [...new Set([(current as Existing<"setting">).state.value, wanted.state.value].flat())]
        if (!Equal.equals(current.state, { value })) changes.push(changed(current, { value }))
      } else if (wanted.type === "term" && isOnlyNamed(wanted.state)) {
        const { parent } = wanted.state
        if (parent !== undefined && parent !== (current as Existing<"term">).state.parent)
          skipped.push({ source: `term "${id}"`, reason: `The site has its own, which was not put under ${parent}.` })
      } else if (Equal.equals(current.state, state)) continue
      else if (overwrite) changes.push(changed(current, state))
      else skipped.push({ source: `${type} "${id}"`, reason: keptOwn, option: "overwrite" })
    }
  }
  yield* commitAsRun({ action: importAction, changes }, ...guards)
  return { documents: [], skipped }
})

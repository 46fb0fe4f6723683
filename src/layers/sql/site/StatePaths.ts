/** JSON paths into stored states. The compiler checks each against its entity's schema, so SQL names no key that is not there. */
import * as Statement from "effect/sql/Statement"
import type { Fragment } from "effect/sql/Statement"
import { type AnyDefinition, EntityType, entityTypes, type State } from "../../../services/site/model/Entity.ts"
import type { KeyPath } from "../../../services/site/model/EntityDefinition.ts"

export const jsonPath = <T extends EntityType>(_type: T, keys: KeyPath<State<T>>): string => `'$.${String(keys)}'`

export const literal = (text: string): Fragment => Statement.fragment([Statement.literal(text)])

const pathsIn =
  <T extends EntityType>(type: T) =>
  (keys: KeyPath<State<T>>): Fragment =>
    literal(jsonPath(type, keys))

export const inCollection = pathsIn("collection")
export const inDocument = pathsIn("document")
export const inMedia = pathsIn("media")
export const inMenu = pathsIn("menu")
export const inPackage = pathsIn("package")
export const inPending = pathsIn("pending")
export const inRedirect = pathsIn("redirect")
export const inRelease = pathsIn("release")
export const inSetting = pathsIn("setting")
export const inTerm = pathsIn("term")

/**
 * An expression for a row of any type. `sqlFor` is given a type's definition and a way to read the row's state, and
 * gives nothing where the result is to be `otherwise`.
 */
export const byType = (
  row: string,
  otherwise: string,
  sqlFor: (definition: AnyDefinition, at: (keys: string) => string) => string | undefined,
): Fragment => {
  const cases = EntityType.literals.flatMap((type) => {
    const text = sqlFor(entityTypes[type], (keys) => `${row}.state ->> '$.${keys}'`)
    return text === undefined ? [] : `WHEN '${type}' THEN ${text}`
  })
  return literal(`CASE ${row}.type ${cases.join(" ")} ELSE ${otherwise} END`)
}

/** The types whose definitions pass a test, as a list for `IN`. */
export const typesWhere = (test: (definition: AnyDefinition, type: EntityType) => boolean): string =>
  `(${EntityType.literals.flatMap((type) => (test(entityTypes[type], type) ? `'${type}'` : [])).join(", ")})`

export const isTrashed = (row: string): Fragment =>
  byType(row, "false", ({ trash }, at) => trash && `coalesce(${at(trash)}, false) <> false`)

/** The ids of the contents that a document's state names, as a query for `IN`. */
export const contentsOf = (state: string): Fragment =>
  literal(`SELECT ${state} ->> ${jsonPath("document", "draft.content")}
    UNION ALL SELECT ${state} ->> ${jsonPath("document", "live.content")}
    UNION ALL SELECT pin.value ->> '$.edition.content' FROM json_each(${state}, ${jsonPath("document", "pins")}) pin`)

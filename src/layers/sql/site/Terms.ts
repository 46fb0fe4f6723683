import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import { type TakenTermId, Terms } from "../../../services/site/Terms.ts"
import { storeLayer } from "../Database.ts"
import { holdsWords } from "../Words.ts"
import { entityOf, type EntityRow } from "./Entities.ts"
import { inTerm } from "./StatePaths.ts"

interface TakenRow extends Omit<EntityRow, "state"> {
  readonly state: string | null
  readonly names: string
}

export const layer = storeLayer(Terms, ({ sql, all }) => {
  // This scans every document. Drafts have no index by term, since only deleting a term or reusing its id needs one.
  const naming = (id: Fragment): Fragment => sql`entities WHERE type = 'document' AND instr(state, json_quote(${id}))`

  const lastDeleted = sql`
    (SELECT max(commit_no) FROM entity_versions WHERE type = 'term' AND id = wanted.value AND state IS NULL)`

  return Terms.of({
    list: (kind, { prefix = "", search = "", after = "", limit }) => {
      const start = `${kind}/${prefix.toLowerCase()}`
      const conditions = [
        sql`type = 'term' AND id >= max(${start}, ${after}) AND id <> ${after} AND id < ${`${start}\u{10FFFF}`}`,
        ...holdsWords(sql, sql`state ->> ${inTerm("name")}`, search),
      ]
      return all(sql<EntityRow>`
        SELECT id, version, state FROM entities WHERE ${sql.and(conditions)} ORDER BY id LIMIT ${limit}`).pipe(
        Effect.map((rows) => rows.map((row) => entityOf("term", row))),
      )
    },
    named: (names) =>
      names.length === 0
        ? Effect.succeed([])
        : all(sql<EntityRow>`
              SELECT id, version, state FROM entities INDEXED BY terms_by_name WHERE type GLOB 'term'
                AND lower(state ->> 'name') IN (SELECT lower(value) FROM json_each(${JSON.stringify(names)}))`).pipe(
            Effect.map((rows) => rows.map((row) => entityOf("term", row))),
          ),
    taken: (ids) =>
      ids.length === 0
        ? Effect.succeed(new Map())
        : all(sql<TakenRow>`
              SELECT wanted.value AS id, t.version, t.state,
                (SELECT json_group_array(DISTINCT state ->> ${inTerm("name")}) FROM entity_versions
                 WHERE type = 'term' AND id = t.id AND commit_no > coalesce(${lastDeleted}, 0)) AS names
              FROM json_each(${JSON.stringify(ids)}) wanted LEFT JOIN entities t ON t.type = 'term' AND t.id = wanted.value
              WHERE t.id IS NOT NULL
                OR EXISTS (SELECT 1 FROM entities WHERE type = 'redirect' AND id = '/' || wanted.value)
                OR EXISTS (SELECT 1 FROM live_documents WHERE path = '/' || wanted.value)
                OR iif(${lastDeleted} IS NULL, false, EXISTS (SELECT 1 FROM ${naming(sql`wanted.value`)}))`).pipe(
            Effect.map((rows) => {
              const takenOf = ({ state, names, ...row }: TakenRow): TakenTermId => ({
                term: state === null ? undefined : entityOf("term", { ...row, state }),
                names: JSON.parse(names),
              })
              return new Map(rows.map((row) => [row.id, takenOf(row)]))
            }),
          ),
    childrenOf: (id) =>
      all(sql<EntityRow>`
        SELECT id, version, state FROM entities WHERE type GLOB 'term' AND state ->> ${inTerm("parent")} = ${id}`).pipe(
        Effect.map((rows) => rows.map((row) => entityOf("term", row))),
      ),
    documentsWith: (id, { after, limit }) =>
      all(sql<EntityRow>`
        SELECT id, version, state FROM ${naming(sql`${id}`)} AND id > ${after} ORDER BY id LIMIT ${limit}`).pipe(
        Effect.map((rows) => rows.map((row) => entityOf("document", row))),
      ),
  })
})

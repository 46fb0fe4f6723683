/** SQL that several of a rewind's statements share. Arguments that are strings are the names of columns. */
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import { overdueReason } from "../../../../services/site/model/Document.ts"
import type { Author, Rewind } from "../../../../services/site/rewind/RestoreVersion.ts"
import { accountOf, idsOf } from "../People.ts"
import { byType, inDocument } from "../StatePaths.ts"

/** The run's staged versions as `s`, each beside the entity as it is now, `e`. */
export const staged = (sql: SqlClient, { runId }: Rewind): Fragment => sql`
  staged_versions s LEFT JOIN entities e ON e.type = s.type AND e.id = s.id WHERE s.run_id = ${runId}`

/** The state that the entity will have after the rewind. */
export const finalState = (sql: SqlClient, { runId }: Rewind, type: string, id: string): Fragment => {
  const entity = sql.literal(`f.type = ${type} AND f.id = ${id}`)
  return sql`(SELECT state FROM (
    SELECT state FROM staged_versions f WHERE f.run_id = ${runId} AND ${entity} AND f.conflict IS NULL
    UNION ALL SELECT state FROM entities f WHERE ${entity}) LIMIT 1)`
}

/** An old state as it comes back: a schedule that is overdue waits for a person, and what was to come down stays down. */
export const broughtBack = (sql: SqlClient, { now }: Rewind, column: string): Fragment => {
  const state = sql.literal(column)
  const held = sql`json_set(${state}, ${inDocument("schedule.held")}, json('true'), ${inDocument("schedule.reason")}, ${overdueReason("a rewind")})`
  const waiting = sql`iif(${state} ->> ${inDocument("schedule.at")} <= ${now} AND NOT ${state} ->> ${inDocument("schedule.held")}, ${held}, ${state})`
  const down = sql`json_remove(json_set(${waiting}, ${inDocument("live")}, NULL), ${inDocument("takedownAt")})`
  return sql`iif(${state} ->> ${inDocument("takedownAt")} <= ${now}, ${down}, ${waiting})`
}

/** The collection of a document, even of one that was erased. */
export const collectionOf = (sql: SqlClient, id: string): Fragment => sql`
  (SELECT k.state ->> ${inDocument("collection")} FROM entity_versions k
   WHERE k.type = 'document' AND k.id = ${sql.literal(id)} AND k.state IS NOT NULL LIMIT 1)`

/** The title or name of the entity that `row` names, when it last existed up to a commit. NULL if it had none. */
export const labelAt = (sql: SqlClient, row: string, commit: Fragment): Fragment => {
  const title = sql`(SELECT title FROM contents WHERE id = l.state ->> ${inDocument("draft.content")})`
  return sql`(
    SELECT nullif(substr(coalesce(${title}, ${byType("l", "NULL", ({ label }, at) => label && at(label))}), 1, 200), '')
    FROM entity_versions l WHERE ${sql.literal(`l.type = ${row}.type AND l.id = ${row}.id`)} AND l.state IS NOT NULL
      AND l.commit_no <= ${commit}
    ORDER BY l.commit_no DESC LIMIT 1)`
}

/** What people call that entity today, or else its id. */
export const labelOf = (sql: SqlClient, row: string): Fragment =>
  sql`coalesce(${labelAt(sql, row, sql`${Number.MAX_SAFE_INTEGER}`)}, substr(${sql.literal(row)}.id, 1, 200))`

/** Who made the commit `row`: the person's name or another actor's id, and the name of any token that they used. */
export const authorOf = (sql: SqlClient, row: string): Fragment => {
  const [actor, token] = [sql.literal(`${row}.actor`), sql.literal(`${row}.token`)]
  return sql`coalesce((SELECT name FROM users WHERE id = ${accountOf(sql, sql`${actor}`)}), ${actor})
    || coalesce((SELECT ' via ' || name FROM token_names WHERE id = ${token}), '')`
}

/** A condition on a commit. */
export const madeBy = (sql: SqlClient, { person, token }: Author): Fragment =>
  sql.and([
    ...(person === undefined ? [] : [sql`actor IN ${idsOf(sql, person)}`]),
    ...(token === undefined ? [] : [sql`token = ${token}`]),
  ])

/** The action of a commit after which a large rewind has more to do. Nobody sees the site as such a commit leaves it. */
export const sliceAction = "rewind slice"

/** The last commit up to `last` that left the site whole. */
export const wholeCommit = (sql: SqlClient, last: Fragment): Fragment =>
  sql`(SELECT no FROM commits WHERE no <= ${last} AND action <> ${sliceAction} ORDER BY no DESC LIMIT 1)`

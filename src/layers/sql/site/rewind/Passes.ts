/**
 * Each entity goes back to the version before the first one that the rewind takes back. The passes walk the versions
 * written since the moment, so their cost does not depend on the size of the site.
 */
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment, Statement } from "effect/sql/Statement"
import { type Rewind, toSeveralMoments } from "../../../../services/site/rewind/RestoreVersion.ts"
import type { Pass } from "../../../../services/site/rewind/Staging.ts"
import { jsonPath } from "../StatePaths.ts"
import { broughtBack, collectionOf, madeBy, sliceAction, wholeCommit } from "./Fragments.ts"

const versionsPerRange = 10_000

/** Undoing a rewind that repaired a failed one also undoes the failed one's slices, which nobody must see. */
const ofRun = (sql: SqlClient, run: string): Fragment => {
  const first = sql`(SELECT min(no) FROM commits WHERE run_id = ${run})`
  return sql`(run_id = ${run} OR action = ${sliceAction} AND no < ${first} AND no > ${wholeCommit(sql, sql`${first} - 1`)})`
}

/** Whether the rewind takes back the commit whose number is in this column. */
const takenBack = (sql: SqlClient, rewind: Rewind, column: string): Fragment =>
  toSeveralMoments(rewind)
    ? sql`EXISTS (SELECT 1 FROM commits WHERE no = ${sql.literal(column)} AND ${sql.and([
        madeBy(sql, rewind),
        ...(rewind.run === undefined ? [] : [ofRun(sql, rewind.run)]),
      ])})`
    : sql`true`

/** Whether the entity that `row` names is within the collection that the rewind is limited to. */
export const isInScope = (sql: SqlClient, { collection }: Rewind, row: string): Fragment => {
  if (collection === undefined) return sql`true`
  const [type, id] = [sql.literal(`${row}.type`), sql.literal(`${row}.id`)]
  return sql`CASE ${type}
    WHEN 'collection' THEN ${id} = ${collection}
    WHEN 'document' THEN ${collectionOf(sql, `${row}.id`)} = ${collection}
    WHEN 'redirect' THEN EXISTS (SELECT 1 FROM entity_versions r WHERE r.type = 'redirect' AND r.id = ${id}
      AND ${collectionOf(sql, `r.state ->> ${jsonPath("redirect", "document")}`)} = ${collection})
    ELSE false END`
}

/** Undoing a run need not look past the run's last commit. */
const upTo = (sql: SqlClient, { run }: Rewind, commit: number): Fragment =>
  run === undefined ? sql`${commit}` : sql`min(${commit}, (SELECT max(no) FROM commits WHERE run_id = ${run}))`

export const rangeEnd = (sql: SqlClient, rewind: Rewind, after: number): Statement<{ until: number }> => sql`
  SELECT coalesce((
    SELECT commit_no FROM entity_versions WHERE commit_no > ${after} AND commit_no < ${upTo(sql, rewind, rewind.seen)}
    ORDER BY commit_no LIMIT 1 OFFSET ${versionsPerRange}), ${rewind.seen}) AS until`

/** For each entity whose first version to be taken back is in this range: that version, and the one before it. */
const firstTakenBack = (sql: SqlClient, rewind: Rewind, after: number, until: number): Fragment => sql`
    SELECT v.type, v.id, v.commit_no AS first,
      (SELECT max(commit_no) FROM entity_versions WHERE type = v.type AND id = v.id AND commit_no < v.commit_no) AS source
    FROM entity_versions v INDEXED BY entity_versions_by_commit
    WHERE v.commit_no > ${after} AND v.commit_no <= ${upTo(sql, rewind, until)}
      AND ${takenBack(sql, rewind, "v.commit_no")} AND ${isInScope(sql, rewind, "v")}
      AND NOT EXISTS (
        SELECT 1 FROM entity_versions p WHERE p.type = v.type AND p.id = v.id
          AND p.commit_no > ${rewind.to} AND p.commit_no < v.commit_no AND ${takenBack(sql, rewind, "p.commit_no")})`

/**
 * The last edit by someone else that the entity `f` still shows, or NULL. A version that only repeats an earlier state,
 * as an undo or a revert does, is no edit, and cancels those that were made since that state.
 */
const editByOthers = (sql: SqlClient, rewind: Rewind): Fragment => {
  if (!toSeveralMoments(rewind)) return sql`NULL`
  const lastByOthers = (until: string): Fragment => sql`(
    SELECT max(o.commit_no) FROM entity_versions o
    WHERE o.type = f.type AND o.id = f.id AND o.commit_no > f.first AND o.commit_no <= ${sql.literal(until)}
      AND NOT ${takenBack(sql, rewind, "o.commit_no")})`
  const isRepeatOf = (state: string): Fragment =>
    sql`${broughtBack(sql, rewind, "v.state")} IS ${broughtBack(sql, rewind, state)}`
  const firstWithThatState = sql`iif(${isRepeatOf("earlier.state")}, 0, (
    SELECT min(p.commit_no) FROM entity_versions p
    WHERE p.type = f.type AND p.id = f.id AND p.commit_no >= f.first AND p.commit_no < v.commit_no
      AND ${isRepeatOf("p.state")}))`
  return sql`(
    WITH RECURSIVE walk (until) AS (
      SELECT ${rewind.seen}
      UNION ALL SELECT ${firstWithThatState} FROM walk
      CROSS JOIN entity_versions v ON v.type = f.type AND v.id = f.id AND v.commit_no = ${lastByOthers("walk.until")})
    SELECT ${lastByOthers("w.until")} FROM (SELECT min(until) AS until FROM walk) w)`
}

/** A preview holds no lock, so prune may change an entity's history between the passes. The later pass wins. */
export const stagePass = (
  sql: SqlClient,
  rewind: Rewind,
  pass: Pass,
  after: number,
  until: number,
): Statement<unknown> => sql`
  WITH wanted AS MATERIALIZED (
    SELECT f.*, earlier.state,
      ${editByOthers(sql, rewind)} AS edited,
      EXISTS (SELECT 1 FROM pruned_spans WHERE type = f.type AND id = f.id
              AND ${toSeveralMoments(rewind) ? sql`f.first - 1` : sql`${rewind.to}`} BETWEEN from_commit AND to_commit - 1) AS pruned
    FROM (${firstTakenBack(sql, rewind, after, until)}) f
    LEFT JOIN entity_versions earlier ON earlier.type = f.type AND earlier.id = f.id AND earlier.commit_no = f.source
    WHERE (earlier.state IS NULL) = ${pass === "tombstone" ? 1 : 0})
  INSERT OR REPLACE INTO staged_versions (run_id, type, id, source, state, conflict, detail)
  SELECT ${rewind.runId}, type, id, source, state,
    CASE WHEN edited THEN 'edited' WHEN pruned THEN 'pruned' END, edited
  FROM wanted w
  WHERE pruned OR ${broughtBack(sql, rewind, "w.state")} IS NOT (SELECT state FROM entities WHERE type = w.type AND id = w.id)`

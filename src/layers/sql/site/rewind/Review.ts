/** What is staged, as people read it. One round trip, and the same for a preview as for the rewind itself. */
import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment, Statement } from "effect/sql/Statement"
import { type RemarkFacts, remarkOn } from "../../../../lib/site/rewind/Remarks.ts"
import type { StorageError } from "../../../../services/platform/StorageError.ts"
import { EntityType } from "../../../../services/site/model/Entity.ts"
import {
  itemsListed,
  type Remarks,
  type Review,
  type Rewind,
  toSeveralMoments,
} from "../../../../services/site/rewind/RestoreVersion.ts"
import type { Database } from "../../Database.ts"
import { contentsOf, inDocument, inMedia, inPackage, inSetting, isTrashed } from "../StatePaths.ts"
import { authorOf, finalState, labelAt, labelOf, staged } from "./Fragments.ts"
import { isInScope } from "./Passes.ts"

type Counted<Row> = Row & { readonly count: number }

const outcome = (sql: SqlClient): Fragment => sql`CASE
  WHEN s.state IS NULL THEN 'removed'
  WHEN e.state IS NULL THEN 'brought-back'
  WHEN ${isTrashed("s")} <> ${isTrashed("e")} THEN iif(${isTrashed("s")}, 'trashed', 'recovered')
  WHEN s.type = 'document' AND json_type(s.state, ${inDocument("live")}) <> json_type(e.state, ${inDocument("live")})
    THEN iif(s.state ->> ${inDocument("live")} IS NULL, 'unpublished', 'published')
  ELSE 'changed' END`

/** The types take turns to fill the list, so that a thousand redirects hide no document. */
const changes = (sql: SqlClient, { runId }: Rewind): Statement<Review["changes"]["items"][number]> => sql`
  WITH listed AS MATERIALIZED (
    SELECT s.type, s.id, s.state, s.source FROM json_each(${JSON.stringify(EntityType.literals)}) t
    CROSS JOIN staged_versions s ON s.run_id = ${runId} AND s.type = t.value AND s.id IN (
      SELECT id FROM staged_versions WHERE run_id = ${runId} AND type = t.value AND conflict IS NULL
      ORDER BY id LIMIT ${itemsListed})
    ORDER BY row_number() OVER (PARTITION BY s.type ORDER BY s.id), s.type LIMIT ${itemsListed})
  SELECT type, id, coalesce(restored, present) AS label, iif(restored <> present, present, NULL) AS was, outcome, version
  FROM (
    SELECT s.type, s.id, ${labelAt(sql, "s", sql`s.source`)} AS restored, ${labelOf(sql, "s")} AS present,
      ${outcome(sql)} AS outcome, iif(s.state IS NULL, NULL, s.source) AS version
    FROM listed s LEFT JOIN entities e ON e.type = s.type AND e.id = s.id)
  ORDER BY type <> 'document', type, id`

/** `facts` is a query for type, id, kind and detail. */
const remarks = (sql: SqlClient, facts: Fragment): Statement<Counted<RemarkFacts>> => sql`
  WITH facts (type, id, kind, detail) AS MATERIALIZED (${facts})
  SELECT r.*, ${labelOf(sql, "r")} AS label, ${labelOf(sql, "other")} AS otherLabel,
    ${authorOf(sql, "c")} AS actor, c.action, c.at, (SELECT count(*) FROM facts) AS count
  FROM (SELECT * FROM facts LIMIT ${itemsListed}) r
  LEFT JOIN entities other ON r.kind IN ('in-use', 'missing-media')
    AND other.type = iif(r.kind = 'in-use', substr(r.detail, 1, instr(r.detail, ' ') - 1), 'media')
    AND other.id = substr(r.detail, instr(r.detail, ' ') + 1)
  LEFT JOIN commits c ON r.kind = 'edited' AND c.no = CAST(r.detail AS INTEGER)`

const conflicts = (sql: SqlClient, { runId }: Rewind): Fragment => sql`
  SELECT type, id, conflict, detail FROM staged_versions INDEXED BY staged_conflicts
  WHERE run_id = ${runId} AND conflict IS NOT NULL AND conflict NOT IN ('bystander', 'pruned')`

const rewoundDocuments = (sql: SqlClient, { runId }: Rewind): Fragment => sql`
  SELECT type, id, state FROM staged_versions
  WHERE run_id = ${runId} AND type = 'document' AND conflict IS NULL AND state IS NOT NULL`

/** Warns when the rewind would bring back a package that an admin has since disabled, removed or distrusted. */
const packageWarnings = (sql: SqlClient, rewind: Rewind): Fragment => sql`
  SELECT s.type, s.id, 'plugin-back',
    iif(e.state IS NULL, 'uninstalled', iif(e.state ->> ${inPackage("enabled")}, 'in another version', 'disabled'))
  FROM ${staged(sql, rewind)} AND s.type = 'package' AND s.conflict IS NULL
    AND s.state ->> ${inPackage("manifest.kind")} = 'plugin' AND s.state ->> ${inPackage("enabled")}
  UNION ALL SELECT type, id, 'untrusted', package FROM (
    SELECT s.type, s.id, iif(s.type = 'package', s.id, s.state ->> ${inSetting("value")}) AS package FROM staged_versions s
    WHERE s.run_id = ${rewind.runId} AND s.type IN ('package', 'setting') AND s.conflict IS NULL
      AND (s.type = 'package' OR s.id = 'theme')) p
  WHERE coalesce(${finalState(sql, rewind, "'package'", "p.package")} ->> ${inPackage("key")}, '') NOT IN (
    SELECT key FROM trusted_keys UNION ALL SELECT '')`

const warnings = (sql: SqlClient, rewind: Rewind): Fragment => sql`
  SELECT type, id, 'held', state ->> ${inDocument("schedule.at")} FROM (${rewoundDocuments(sql, rewind)})
  WHERE state ->> ${inDocument("schedule.at")} <= ${rewind.now}
  UNION SELECT d.type, d.id, 'missing-media', u.value FROM (${rewoundDocuments(sql, rewind)}) d
  CROSS JOIN contents c ON c.id IN (${contentsOf("d.state")}), json_each(c.uses) u
  WHERE u.value GLOB 'media_*' AND json_type(${finalState(sql, rewind, "'media'", "u.value")}, ${inMedia("deletedAt")}) IS NOT 'null'`

const obstacles = (sql: SqlClient, rewind: Rewind): Fragment => sql`
  SELECT type, id, 'pruned', NULL FROM staged_versions INDEXED BY staged_conflicts
  WHERE run_id = ${rewind.runId} AND conflict = 'pruned'
  UNION SELECT type, id, 'pruned', NULL FROM pruned_spans p INDEXED BY pruned_spans_by_end
  WHERE ${toSeveralMoments(rewind) ? 0 : 1} AND to_commit > ${rewind.to} AND from_commit <= ${rewind.to}
    AND ${isInScope(sql, rewind, "p")}
  UNION SELECT d.type, d.id, 'pruned', NULL FROM (${rewoundDocuments(sql, rewind)}) d
  WHERE NOT EXISTS (SELECT 1 FROM contents WHERE id = d.state ->> ${inDocument("draft.content")})
    OR NOT EXISTS (SELECT 1 FROM contents WHERE id = coalesce(d.state ->> ${inDocument("live.content")}, d.state ->> ${inDocument("draft.content")}))`

const remarksOf = (rows: ReadonlyArray<Counted<RemarkFacts>>): Remarks => ({
  count: rows[0]?.count ?? 0,
  items: rows.map(remarkOn),
})

export const review = ({ sql, read }: Database["Service"], rewind: Rewind): Effect.Effect<Review, StorageError> =>
  read([
    sql<Review["summary"][number]>`
      SELECT s.type, ${outcome(sql)} AS outcome, count(*) AS count
      FROM ${staged(sql, rewind)} AND s.conflict IS NULL GROUP BY 1, 2`,
    changes(sql, rewind),
    remarks(sql, conflicts(sql, rewind)),
    remarks(sql, sql`${packageWarnings(sql, rewind)} UNION ALL SELECT * FROM (${warnings(sql, rewind)})`),
    remarks(sql, obstacles(sql, rewind)),
  ]).pipe(
    Effect.map(([summary, items, conflicting, warned, missing]) => ({
      summary,
      changes: { count: summary.reduce((sum, { count }) => sum + count, 0), items },
      conflicts: remarksOf(conflicting),
      warnings: remarksOf(warned),
      obstacles: remarksOf(missing),
      converted: 0,
    })),
  )

import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import { type ArchivedTable, contentTables, derivedTables } from "../../../../lib/site/backup/Tables.ts"
import { deploymentSettings, Restores } from "../../../../services/site/backup/Restores.ts"
import type { Closure } from "../../../../services/site/Closure.ts"
import { type Database, storeLayer } from "../../Database.ts"
import { jsonRows } from "../../JsonRows.ts"
import { project } from "../Projection.ts"
import { inSetting } from "../StatePaths.ts"
import { among, columnList, entitiesBetween, entityAhead } from "./Keys.ts"

const rowsPerRemoval = 2000
const versionsPerProjection = 2000

const restoring: Closure = "restoring"

const removalOrder = [...derivedTables, ...contentTables.toReversed()]

const fromJson = (column: string): string => `value ->> '${column}'`

const insertRows = (sql: SqlClient, { name, columns }: ArchivedTable, json: string): Statement<unknown> => {
  const copy = sql`${sql.literal(name)} (${columnList(sql, columns)})
    SELECT ${columnList(sql, columns.map(fromJson))} FROM json_each(${json})`
  switch (name) {
    // The projection fills in the rest.
    case "documents":
      return sql`
        INSERT INTO documents (n, id, version, collection, trashed, status, owner, path, title, content_id)
        SELECT value ->> 'n', value ->> 'id', 0, '', 0, '', '', '', '', '' FROM json_each(${json})`
    // Existing accounts are kept, and removed ones stay removed. If the archive has an existing email under another id,
    // that row is added as a former account of the same person. Anyone who is new here is suspended.
    case "users":
      return sql`
        INSERT INTO users (id, email, name, role, password_hash, created_at, removed_at, same_as, former_email, suspended)
        SELECT value ->> 'id', iif(here.id IS NULL, value ->> 'email', NULL), value ->> 'name', value ->> 'role',
          iif(here.id IS NULL, value ->> 'password_hash', NULL), value ->> 'created_at',
          coalesce(value ->> 'removed_at', iif(here.id IS NULL, NULL, 0)), coalesce(here.id, value ->> 'same_as'),
          value ->> 'former_email', 1
        FROM json_each(${json}) LEFT JOIN users here ON here.email = value ->> 'email' WHERE true
        ON CONFLICT DO NOTHING`
    // A passkey that an existing account no longer has was removed on purpose.
    case "passkeys":
      return sql`INSERT OR IGNORE INTO ${copy} WHERE value ->> 'user_id' IN (
                   SELECT id FROM users WHERE suspended AND removed_at IS NULL)`
    case "sign_in_policy":
    case "token_names":
      return sql`INSERT OR IGNORE INTO ${copy}`
    default:
      return sql`INSERT INTO ${copy}`
  }
}

/** Empties as many tables as fit in one batch, so a new site takes one. */
const nextRemoval = Effect.fnUntraced(function* ({ sql, read }: Database["Service"]) {
  const counts = yield* read(
    removalOrder.map(
      ({ name }) =>
        sql<{ n: number }>`SELECT count(*) AS n FROM (SELECT 1 FROM ${sql.literal(name)} LIMIT ${rowsPerRemoval})`,
    ),
  )
  const write: Array<Statement<unknown>> = []
  let rows = 0
  for (const [index, table] of removalOrder.entries()) {
    const count = counts[index]?.[0]?.n ?? 0
    if (count === 0 || rows >= rowsPerRemoval) continue
    const [name, key] = [sql.literal(table.name), columnList(sql, table.key)]
    write.push(sql`DELETE FROM ${name} WHERE (${key}) IN (SELECT ${key} FROM ${name} LIMIT ${rowsPerRemoval})`)
    rows += count
  }
  return rows === 0 ? undefined : { write, rows }
})

export const layer = storeLayer(Restores, (db) => {
  const { sql, first, guard } = db
  return Restores.of({
    // Written as ranges, since each takes one seek in the primary key where `NOT IN` would scan.
    condition: first(sql<{ used: number; rebuilding: string | null; left_closed_by: string | null }>`
      SELECT rebuilding,
        iif(closed IS NULL OR closed_by IN (SELECT run_id FROM locks), NULL, closed_by) AS left_closed_by,
        EXISTS (SELECT 1 FROM entity_versions WHERE type < 'collection')
        OR EXISTS (SELECT 1 FROM entity_versions WHERE type > 'collection' AND type < 'setting')
        OR EXISTS (SELECT 1 FROM entity_versions WHERE type > 'setting')
        OR EXISTS (SELECT 1 FROM entity_versions WHERE type = 'collection' AND id NOT IN (SELECT id FROM starter_versions))
        AS used
      FROM site_state`).pipe(
      Effect.map((row) => ({
        empty: !row?.used,
        leftClosedBy: row?.left_closed_by ?? undefined,
        rebuilding: row?.rebuilding ? JSON.parse(row.rebuilding) : undefined,
      })),
    ),
    // Keeps the reason of a failed rewind, so that a restore which also fails cannot reopen a partly rewound site.
    close: (runId) => [sql`UPDATE site_state SET closed = coalesce(closed, ${restoring}), closed_by = ${runId}`],
    requireClosedBy: (runId) => [
      guard(
        "closed",
        sql`SELECT 'another run has taken the site over' FROM site_state WHERE closed_by IS NOT ${runId}`,
      ),
    ],
    reopenIfWhole: (runId) => [
      sql`UPDATE site_state SET closed = NULL, closed_by = NULL 
          WHERE closed_by = ${runId} AND closed = ${restoring} AND rebuilding IS NULL`,
    ],
    beginRebuilding: [
      sql`UPDATE site_state SET rebuilding = (
            SELECT json_group_object(id, state -> ${inSetting("value")}) FROM entities
            WHERE type = 'setting' AND id ${among(sql, deploymentSettings)})
          WHERE rebuilding IS NULL`,
    ],
    nextRemoval: nextRemoval(db),
    insert: (table, rows) => jsonRows(rows).map((json) => insertRows(sql, table, json)),
    insertStarters: [
      sql`INSERT OR IGNORE INTO commits (no, at, actor, action) VALUES (1, 0, 'system', 'install')`,
      sql`INSERT OR IGNORE INTO entity_versions SELECT type, id, 1, state FROM starter_versions`,
      ...project(db, sql`SELECT * FROM entity_versions`, { types: ["collection"], tombstones: false }),
    ],
    nextProjection: (after) =>
      Effect.map(first(entityAhead(sql, after, versionsPerProjection)), (ahead) => {
        const last = ahead && [ahead.type, ahead.id]
        // With max(), SQLite takes the other columns from the row that has the maximum.
        const latest = sql`SELECT type, id, max(commit_no) AS commit_no, state FROM entity_versions
                           WHERE ${entitiesBetween(sql, after, last)} GROUP BY type, id`
        return { last, versions: versionsPerProjection, write: project(db, latest, { tombstones: false }) }
      }),
    finishRebuilding: [
      sql`UPDATE site_state SET epoch = lower(hex(randomblob(8))), closed = NULL, closed_by = NULL, rebuilding = NULL`,
    ],
  })
})

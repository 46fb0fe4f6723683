/** Fragments for walking a table by its key. Names of tables and columns come from Tables.ts, never from an archive. */
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import type { RowKey } from "../../../../services/site/backup/Snapshots.ts"

export const columnList = (sql: SqlClient, columns: ReadonlyArray<string>): Fragment => sql.literal(columns.join(", "))

/** An empty key means no bound. */
export const compareKey = (
  sql: SqlClient,
  columns: ReadonlyArray<string>,
  operator: ">" | "<=",
  key: RowKey,
): Fragment =>
  key.length === 0
    ? sql`true`
    : sql`(${columnList(sql, columns)}) ${sql.literal(operator)} (${sql.csv(key.map((value) => sql`${value}`))})`

/** `IN` a list of any length, as one bound value. */
export const among = (sql: SqlClient, values: ReadonlyArray<string>): Fragment =>
  sql`IN (SELECT value FROM json_each(${JSON.stringify(values)}))`

const entityKey = ["type", "id"]

/** The entity reached by skipping this many versions. There is no row if fewer are left. */
export const entityAhead = (sql: SqlClient, after: RowKey, versions: number) =>
  sql<{ type: string; id: string }>`
    SELECT type, id FROM entity_versions WHERE ${compareKey(sql, entityKey, ">", after)}
    ORDER BY type, id LIMIT 1 OFFSET ${versions}`

export const entitiesBetween = (sql: SqlClient, after: RowKey, last: RowKey = []): Fragment =>
  sql`${compareKey(sql, entityKey, ">", after)} AND ${compareKey(sql, entityKey, "<=", last)}`

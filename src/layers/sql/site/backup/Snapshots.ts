import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import { type FileRule, fileRules } from "../../../../lib/site/backup/Files.ts"
import { pieceTargetBytes } from "../../../../lib/site/backup/Manifest.ts"
import { type ArchivedTable, documentNumbers, identityTables, pagedTables } from "../../../../lib/site/backup/Tables.ts"
import { type Row, type Snapshot, Snapshots } from "../../../../services/site/backup/Snapshots.ts"
import { storeLayer } from "../../Database.ts"
import { thisCommit } from "../Projection.ts"
import { wholeCommit } from "../rewind/Fragments.ts"
import { among, columnList, compareKey } from "./Keys.ts"

type Heading = Omit<Snapshot, "identities" | "rebuilding"> & { readonly rebuilding: number }
type Named = { readonly name: string }

const maxMissingFiles = 100

const existedAt = (sql: SqlClient, table: ArchivedTable, commit: number): Fragment => {
  // The unary plus makes SQLite use the primary key, and not the index by commit.
  if (table.addedIn !== undefined) return sql`+${sql.literal(table.addedIn)} <= ${commit}`
  if (table !== documentNumbers) return sql`true`
  return sql`(SELECT state IS NOT NULL FROM entity_versions v
              WHERE v.type = 'document' AND v.id = documents.id AND v.commit_no <= ${commit}
              ORDER BY v.commit_no DESC LIMIT 1)`
}

const namesOf = (sql: SqlClient, { namedBy, nameAt }: FileRule, commit: number): Fragment =>
  namedBy === "content"
    ? sql`SELECT id AS name FROM contents WHERE fields IS NULL AND +commit_no <= ${commit}`
    : sql`SELECT ${nameAt === undefined ? sql`id` : sql`state ->> ${`$.${nameAt}`}`} AS name FROM entity_versions
          WHERE type = ${namedBy} AND state IS NOT NULL AND +commit_no <= ${commit}`

/** Picks the rows by their sizes, which SQLite knows without reading them, and only then reads them. */
const pageOf = (sql: SqlClient, table: ArchivedTable, condition: Fragment, limit: number) => {
  const [name, key] = [sql.literal(table.name), columnList(sql, table.key)]
  const size = table.columns.map((column) => `coalesce(octet_length(${column}), 0) + ${column.length + 6}`).join(" + ")
  return sql<Row & { candidates: number }>`
    SELECT ${columnList(sql, table.columns)}, candidates FROM (
      SELECT ${key}, sum(bytes) OVER (ORDER BY ${key}) - bytes AS earlier, count(*) OVER () AS candidates
      FROM (SELECT ${key}, ${sql.literal(size)} AS bytes FROM ${name} WHERE ${condition} ORDER BY ${key} LIMIT ${limit})
    ) CROSS JOIN ${name} USING (${key})
    WHERE earlier < ${pieceTargetBytes} ORDER BY ${key}`
}

export const layer = storeLayer(Snapshots, ({ sql, all, read }) => ({
  take: read([
    sql<Heading>`
      SELECT epoch, rebuilding IS NOT NULL AS rebuilding, whole AS "commit",
        iif(whole = ${thisCommit(sql)}, (SELECT count(*) FROM documents), (
          SELECT count(state) FROM (
            SELECT state, max(commit_no) FROM entity_versions WHERE type = 'document' AND +commit_no <= whole GROUP BY id)
        )) AS documents,
        (SELECT coalesce(max(created_at), 0) FROM backups) AS lastBackupAt,
        ${sql.literal(pagedTables.map(({ name }) => `(SELECT count(*) FROM ${name})`).join(" + "))} AS "rows"
      FROM site_state, (SELECT ${wholeCommit(sql, thisCommit(sql))} AS whole)`,
    ...identityTables.map(
      ({ name, key, columns }) =>
        sql<Row>`SELECT ${columnList(sql, columns)} FROM ${sql.literal(name)} ORDER BY ${columnList(sql, key)}`,
    ),
  ]).pipe(
    Effect.map(([rows, ...identities]) => {
      const heading = rows[0] as Heading
      return { ...heading, rebuilding: heading.rebuilding === 1, identities }
    }),
  ),
  rows: (table, { commit, after, limit }) =>
    all(
      pageOf(sql, table, sql.and([compareKey(sql, table.key, ">", after), existedAt(sql, table, commit)]), limit),
    ).pipe(
      Effect.map((found) => ({
        rows: found.map(({ candidates: _, ...row }) => row),
        more: found.length === limit || found.length < (found[0]?.candidates ?? 0),
      })),
    ),
  named: (rule, names, commit = Number.MAX_SAFE_INTEGER) =>
    names.length === 0
      ? Effect.succeed(new Set())
      : all(sql<Named>`SELECT DISTINCT name FROM (${namesOf(sql, rule, commit)}) WHERE name ${among(sql, names)}`).pipe(
          Effect.map((rows) => new Set(rows.map(({ name }) => name))),
        ),
  missingFiles: (commit, createdAt) =>
    read(
      fileRules
        .filter(({ single }) => single)
        .map(
          (rule) => sql<{ wanted: string }>`
            SELECT DISTINCT ${rule.folder} || name AS wanted FROM (${namesOf(sql, rule, commit)})
            WHERE NOT EXISTS (SELECT 1 FROM backup_files WHERE key = wanted AND named_at = ${createdAt})
            LIMIT ${maxMissingFiles}`,
        ),
    ).pipe(Effect.map((lists) => lists.flatMap((rows) => rows.map(({ wanted }) => wanted)).slice(0, maxMissingFiles))),
}))

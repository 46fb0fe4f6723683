import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import { filesInventory } from "../../../../lib/site/backup/Manifest.ts"
import { type Backup, Backups, type HashedFile, type StoredPiece } from "../../../../services/site/backup/Backups.ts"
import { storeLayer } from "../../Database.ts"
import { jsonRows } from "../../JsonRows.ts"
import { among } from "./Keys.ts"

type BackupRow = Omit<Backup, "missingFiles"> & { readonly missingFiles: string }

export const layer = storeLayer(Backups, ({ sql, all }) => {
  const verified = (condition: Fragment, limit = -1) =>
    all(sql<BackupRow>`
      SELECT id, created_at AS createdAt, commit_no AS "commit", documents, size, files, file_bytes AS fileBytes,
        missing_files AS missingFiles, copied_at AS copiedAt,
        2 + (SELECT count(*) FROM backup_pieces WHERE backup_id = id AND instr(path, ${filesInventory}) = 1) AS parts
      FROM backups WHERE verified_at IS NOT NULL AND ${condition} ORDER BY created_at DESC LIMIT ${limit}`).pipe(
      Effect.map((rows) => rows.map((row): Backup => ({ ...row, missingFiles: JSON.parse(row.missingFiles) }))),
    )

  const idsWhere = (condition: Fragment) =>
    Effect.map(all(sql<{ id: string }>`SELECT id FROM backups WHERE ${condition}`), (rows) => rows.map(({ id }) => id))

  return Backups.of({
    list: verified(sql`true`),
    get: (id) => Effect.map(verified(sql`id = ${id}`), ([backup]) => backup),
    latest: Effect.map(verified(sql`true`, 1), ([backup]) => backup),
    lastCopyMadeAt: Effect.map(
      all(sql<{ at: number | null }>`SELECT last_copy_made_at AS at FROM site_state`),
      ([row]) => row?.at ?? undefined,
    ),
    ids: idsWhere(sql`true`),
    expired: (kept) =>
      idsWhere(sql`
        id NOT IN (SELECT id FROM backups WHERE verified_at IS NOT NULL ORDER BY created_at DESC LIMIT ${kept})
        AND id NOT IN (SELECT max(id) FROM backups WHERE verified_at IS NOT NULL
                       GROUP BY date(created_at / 1000, 'unixepoch') ORDER BY 1 DESC LIMIT ${kept})`),
    pieces: (id, { from, limit } = { from: 0, limit: -1 }) =>
      all(sql<StoredPiece>`
        SELECT position, path, row_count AS "rows", size, sha256, packed_size AS packedSize FROM backup_pieces
        WHERE backup_id = ${id} AND position >= ${from} ORDER BY position LIMIT ${limit}`),
    hashes: (keys) =>
      all(
        sql<HashedFile>`SELECT key, uploaded_at AS uploadedAt, sha256 FROM backup_files WHERE key ${among(sql, keys)}`,
      ),
    begin: ({ id, createdAt, epoch, commit, documents }, runId) => [
      sql`INSERT INTO backups (id, created_at, run_id, epoch, commit_no, documents)
          VALUES (${id}, ${createdAt}, ${runId}, ${epoch}, ${commit}, ${documents})`,
    ],
    addPieces: (id, pieces) =>
      jsonRows(pieces).map(
        (json) => sql`
          INSERT OR REPLACE INTO backup_pieces
          SELECT ${id}, value ->> 'position', value ->> 'path', value ->> 'rows', value ->> 'size', value ->> 'sha256',
            value ->> 'packedSize'
          FROM json_each(${json})`,
      ),
    addFiles: ({ id, createdAt }, files, bytes) => [
      ...jsonRows(files).map(
        (json) => sql`INSERT OR REPLACE INTO backup_files
                      SELECT value ->> 'key', value ->> 'uploadedAt', value ->> 'sha256', ${createdAt} FROM json_each(${json})`,
      ),
      sql`UPDATE backups SET files = files + ${files.length}, file_bytes = file_bytes + ${bytes} WHERE id = ${id}`,
    ],
    describe: (id, size, missingFiles) => [
      sql`UPDATE backups SET size = ${size}, missing_files = ${JSON.stringify(missingFiles)} WHERE id = ${id}`,
    ],
    markVerified: (id, now) => [sql`UPDATE backups SET verified_at = ${now} WHERE id = ${id}`],
    markCopied: (id, now) => [
      sql`UPDATE backups SET copied_at = ${now} WHERE id = ${id}`,
      sql`UPDATE site_state SET last_copy_made_at = max(coalesce(last_copy_made_at, 0), created_at) FROM backups
          WHERE backups.id = ${id}`,
    ],
    withdraw: (ids) => [sql`UPDATE backups SET verified_at = NULL WHERE id ${among(sql, ids)}`],
    forget: (ids) => [sql`DELETE FROM backups WHERE id ${among(sql, ids)}`],
  })
})

import * as Effect from "effect/Effect"
import { ambiguous, ArchiveEntries, type FoundEntry } from "../../../../services/site/backup/Restores.ts"
import { storeLayer } from "../../Database.ts"
import { jsonRows } from "../../JsonRows.ts"
import { among } from "./Keys.ts"

export const layer = storeLayer(ArchiveEntries, ({ sql, all, first }) => ({
  add: (runId, entries) =>
    jsonRows(entries).map(
      (json) => sql`
        INSERT INTO archive_entries (run_id, path, sha256)
        SELECT ${runId}, value ->> 'path', value ->> 'sha256' FROM json_each(${json}) WHERE true
        ON CONFLICT DO UPDATE SET sha256 = ${ambiguous} WHERE sha256 <> excluded.sha256`,
    ),
  hashes: (runId, paths) =>
    all(
      sql<FoundEntry>`SELECT path, sha256 FROM archive_entries WHERE run_id = ${runId} AND path ${among(sql, paths)}`,
    ).pipe(Effect.map((rows) => new Map(rows.map(({ path, sha256 }) => [path, sha256])))),
  next: (runId, folder, after) =>
    first(sql<FoundEntry>`
      SELECT path, sha256 FROM archive_entries
      WHERE run_id = ${runId} AND path > max(${folder}, ${after}) AND path < ${`${folder}~`} ORDER BY path LIMIT 1`),
  markListed: (runId, paths) => [
    sql`UPDATE archive_entries SET listed = 1 WHERE run_id = ${runId} AND path ${among(sql, paths)}`,
  ],
  firstUnlisted: (runId) =>
    first(sql<{ path: string }>`SELECT path FROM archive_entries WHERE run_id = ${runId} AND NOT listed LIMIT 1`).pipe(
      Effect.map((row) => row?.path),
    ),
  forget: (runId) => [sql`DELETE FROM archive_entries WHERE run_id = ${runId}`],
}))

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Fragment } from "effect/sql/Statement"
import { Blobs } from "../../../../services/platform/Blobs.ts"
import { type Position, Rewrites, type Walk } from "../../../../services/site/migrate/Rewrites.ts"
import { storedState } from "../../../../services/site/model/Entity.ts"
import { Database } from "../../Database.ts"
import { jsonRows } from "../../JsonRows.ts"
import { insertContents } from "../ContentRows.ts"
import { entityOf, type EntityRow } from "../Entities.ts"
import { beginCommit, project, thisCommit, versionsOfThisCommit } from "../Projection.ts"

export const layer: Layer.Layer<Rewrites, never, Database | Blobs> = Layer.effect(
  Rewrites,
  Effect.gen(function* () {
    const db = yield* Database
    const blobs = yield* Blobs
    const { sql } = db

    // The index is in order only within the trash and outside it, so the two are read apart and merged.
    const inOrder = ({ collection, runId, since }: Walk, after: Position, trashed: number): Fragment => sql`
      SELECT version, n, id FROM documents d INDEXED BY documents_by_collection
      WHERE collection = ${collection} AND trashed = ${trashed} AND (version, n) > (${after.version}, ${after.n})
        AND (version <= ${since} OR (SELECT run_id FROM commits WHERE no = d.version) IS NOT ${runId})`

    return Rewrites.of({
      survey: (collection) =>
        db
          .all(
            sql<{ documents: number; head: number }>`
              SELECT count(*) AS documents, ${thisCommit(sql)} AS head FROM documents WHERE collection = ${collection}`,
          )
          .pipe(Effect.map(([row]) => row!)),

      page: (walk, after, limit) =>
        db
          .read([
            sql<EntityRow & Position>`
              SELECT d.*, e.state
              FROM (${inOrder(walk, after, 0)} UNION ALL ${inOrder(walk, after, 1)} ORDER BY 1, 2 LIMIT ${limit}) d
              CROSS JOIN entities e ON e.type = 'document' AND e.id = d.id ORDER BY d.version, d.n`,
            sql<{ head: number }>`SELECT ${thisCommit(sql)} AS head`,
          ])
          .pipe(
            Effect.map(([rows, [last]]) => ({
              documents: rows.map((row) => ({ ...entityOf("document", row), n: row.n })),
              head: last!.head,
            })),
          ),

      asOf: (type, ids, commit) =>
        ids.length === 0
          ? Effect.succeed([])
          : db
              .all(sql<EntityRow>`
              SELECT v.id, v.commit_no AS version, v.state FROM json_each(${JSON.stringify(ids)}) wanted
              CROSS JOIN entity_versions v ON v.type = ${type} AND v.id = wanted.value AND v.commit_no = (
                SELECT max(commit_no) FROM entity_versions WHERE type = ${type} AND id = wanted.value AND commit_no <= ${commit})
              WHERE v.state IS NOT NULL`)
              .pipe(Effect.map((rows) => rows.map((row) => entityOf(type, row)))),

      rewrite: Effect.fnUntraced(function* (commit) {
        if (commit.changes.length === 0) return []
        return [
          ...beginCommit(db, commit, yield* Clock.currentTimeMillis),
          ...(yield* insertContents(sql, blobs, commit.contents ?? [], thisCommit(sql))),
          ...jsonRows(commit.changes.map((change) => [change.id, change.version, storedState(change)])).map(
            (json) => sql`
              INSERT INTO entity_versions (type, id, commit_no, state)
              SELECT 'document', d.id, ${thisCommit(sql)}, value ->> 2
              FROM json_each(${json}) CROSS JOIN documents d ON d.id = value ->> 0 AND d.version = value ->> 1`,
          ),
          sql`DELETE FROM contents WHERE commit_no = ${thisCommit(sql)} AND NOT EXISTS (
                SELECT 1 FROM entity_versions v
                WHERE v.type = 'document' AND v.id = contents.document_id AND v.commit_no = contents.commit_no)`,
          ...project(db, versionsOfThisCommit(sql), { types: ["document"], tombstones: false }),
        ]
      }),

      requireUnchanged: (collection, head) => [
        db.guard(
          "latest",
          sql`SELECT 'document ' || id FROM documents
              WHERE collection = ${collection} AND trashed IN (0, 1) AND version > ${head}`,
        ),
      ],
    })
  }),
)

/** Finding and restaging documents that a rewind would leave on the other side of a migration from their collection. */
import * as Effect from "effect/Effect"
import type { Blobs } from "../../../../services/platform/Blobs.ts"
import { readState, storedState } from "../../../../services/site/model/Entity.ts"
import { isLimited } from "../../../../services/site/rewind/RestoreVersion.ts"
import type { Staging } from "../../../../services/site/rewind/Staging.ts"
import type { Database } from "../../Database.ts"
import { jsonRows } from "../../JsonRows.ts"
import { insertContents } from "../ContentRows.ts"
import { entityOf, type EntityRow } from "../Entities.ts"
import { thisCommit } from "../Projection.ts"
import { contentsOf, inDocument } from "../StatePaths.ts"
import { staged } from "./Fragments.ts"

const documentsPerPage = 1_000

export const conversionQueries = (
  { sql, all }: Database["Service"],
  blobs: Blobs["Service"],
): Pick<Staging["Service"], "changedCollections" | "documentsToConvert" | "restage"> => ({
  changedCollections: (rewind) =>
    all(sql<EntityRow & { revisions: string; stays: number }>`
      SELECT s.id, coalesce(iif(s.conflict IS NULL, s.source, e.version), 0) AS version,
        iif(s.conflict IS NULL, s.state, e.state) AS state, s.conflict IS NOT NULL AS stays,
        (SELECT json_group_array(state || '') FROM entity_versions
         WHERE type = 'collection' AND id = s.id AND state IS NOT NULL) AS revisions
      FROM ${staged(sql, rewind)} AND s.type = 'collection' AND iif(s.conflict IS NULL, s.state, e.state) IS NOT NULL`).pipe(
      Effect.map((rows) =>
        rows.map((row) => ({
          final: entityOf("collection", row),
          revisions: (JSON.parse(row.revisions) as Array<string>).map((state) => readState("collection", state)),
          sameMoment: !row.stays && !isLimited(rewind),
        })),
      ),
    ),

  // Values that are in R2 cannot be looked into here, so their documents are always returned.
  documentsToConvert: (rewind, crossings, after) =>
    all(sql<{ id: string; state: string | null }>`
      WITH crossings AS MATERIALIZED (
        SELECT value ->> 'collection' AS collection, value ->> 'sameMoment' AS same_moment, value -> 'ids' AS ids
        FROM json_each(${JSON.stringify(crossings)})),
      page AS MATERIALIZED (
        SELECT d.id, d.state, ids FROM (
          SELECT s.id, s.conflict, iif(s.conflict IS NULL, s.state, e.state) AS state
          FROM ${staged(sql, rewind)} AND s.type = 'document' AND s.id > ${after}) d
        CROSS JOIN crossings ON collection = d.state ->> ${inDocument("collection")} AND (d.conflict IS NOT NULL OR NOT same_moment)
        ORDER BY d.id LIMIT ${documentsPerPage})
      SELECT id, iif(EXISTS (
        SELECT 1 FROM contents c, json_each(ids) pair
        WHERE c.id IN (${contentsOf("state")}) AND (c.fields IS NULL
          OR c.fields -> (pair.value ->> 'other') IS NOT NULL AND c.fields -> (pair.value ->> 'final') IS NULL)
      ), state, NULL) AS state FROM page ORDER BY id`).pipe(
      Effect.map((rows) => ({
        documents: rows.flatMap(({ id, state }) =>
          state === null ? [] : [{ id, state: readState("document", state) }],
        ),
        next: rows[documentsPerPage - 1]?.id ?? null,
      })),
    ),

  restage: (rewind, documents, contents) =>
    Effect.map(insertContents(sql, blobs, contents, thisCommit(sql)), (inserts) => [
      ...inserts,
      ...jsonRows(documents.map(({ id, state }) => [id, storedState({ type: "document", state })])).map(
        (json) => sql`
          INSERT OR REPLACE INTO staged_versions (run_id, type, id, source, state)
          SELECT run_id, s.type, s.id, iif(conflict IS NULL, source, NULL), value ->> 1
          FROM json_each(${json}) CROSS JOIN staged_versions s
            ON run_id = ${rewind.runId} AND s.type = 'document' AND s.id = value ->> 0`,
      ),
    ]),
})

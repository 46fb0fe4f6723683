import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import { listsOf, Publications } from "../../../../services/site/publish/Publications.ts"
import { storeLayer } from "../../Database.ts"
import { queueEvent } from "../Deliveries.ts"
import { homeList } from "../public/Queries.ts"
import { inCollection, inDocument } from "../StatePaths.ts"

interface PublishStateRow {
  readonly committed: number
  readonly overtaken: number
  readonly path: string | null
  readonly collection: string
  readonly edition: string
}

export const layer = storeLayer(Publications, ({ sql, all }) => {
  const commitOf = (runId: string): Fragment => sql`(SELECT max(no) FROM commits WHERE run_id = ${runId})`

  const changedSince = (key: Fragment, runId: string): Fragment =>
    sql`EXISTS (SELECT 1 FROM stamps s WHERE s.key = ${key} AND s.commit_no > ${commitOf(runId)})`

  // A migration also rewrites the live edition, but sends no event, so it must not count as a later publish.
  const overtaken = (documentId: string, runId: string): Fragment => sql`(
    ${changedSince(sql`${`document:${documentId}`}`, runId)} AND (
      SELECT count(DISTINCT coalesce(state ->> ${inDocument("live.publishedAt")}, '')) > 1 OR total(action = 'publish' AND run_id IS NOT ${runId}) > 0
      FROM entity_versions v CROSS JOIN commits ON no = commit_no
      WHERE type = 'document' AND v.id = ${documentId} AND commit_no >= ${commitOf(runId)}))`

  return Publications.of({
    stateOf: (documentId, runId) =>
      all(sql<PublishStateRow>`
        SELECT ${commitOf(runId)} IS NOT NULL AS committed, ${overtaken(documentId, runId)} AS overtaken,
          path, collection, edition
        FROM (SELECT 1) LEFT JOIN live_documents ON id = ${documentId}`).pipe(
        Effect.map(([row]) => ({
          committed: Boolean(row?.committed),
          overtaken: Boolean(row?.overtaken),
          live: row?.path ? { path: row.path, lists: listsOf(row.collection, JSON.parse(row.edition)) } : undefined,
        })),
      ),
    listingPaths: (lists, runId) =>
      all(sql<{ path: string }>`
        WITH lists AS (
          SELECT value AS list FROM json_each(${JSON.stringify(lists)})
          WHERE NOT ${changedSince(sql`'list:' || value`, runId)})
        SELECT '/' AS path FROM lists WHERE list = ${sql.literal(homeList)}
        UNION SELECT '/' || substr(list, 6) FROM lists WHERE list GLOB 'term:*'
        UNION SELECT state ->> ${inCollection("listingPath")} FROM lists
          CROSS JOIN entities ON type = 'collection' AND id = substr(list, 12)
          WHERE list GLOB 'collection:*' AND state ->> ${inCollection("listingPath")} IS NOT NULL`).pipe(
        Effect.map((rows) => rows.map(({ path }) => path)),
      ),
    notify: Effect.fnUntraced(function* (type, documentId, url, runId) {
      const event = { id: runId, type, data: { documentId, url }, at: yield* Clock.currentTimeMillis }
      return (yield* all(queueEvent(sql, event, sql`NOT ${overtaken(documentId, runId)}`))).length > 0
    }),
  })
})

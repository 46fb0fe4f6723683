import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import { pathIn } from "../../../../services/site/model/Locale.ts"
import { Publications } from "../../../../services/site/publish/Publications.ts"
import { storeLayer } from "../../Database.ts"
import { queueEvent, subscribesTo } from "../Deliveries.ts"
import { homeList } from "../public/Queries.ts"
import { inCollection, inDocument } from "../StatePaths.ts"

interface PublishStateRow {
  readonly committed: number
  readonly overtaken: number
  readonly path: string | null
  readonly locale: string | null
  readonly subscribed: number
}

/** Past these, a listing is rendered for its first visitor. A step may make 1,000 round trips to D1. */
const maxListings = 25

const pathsIn = (locale: string | undefined, rows: ReadonlyArray<{ readonly path: string }>) => [
  ...new Set([locale, undefined].flatMap((each) => rows.map(({ path }) => pathIn(each, path)))),
]

export const layer = storeLayer(Publications, ({ sql, all, read }) => {
  const commitOf = (runId: string): Fragment => sql`(SELECT max(no) FROM commits WHERE run_id = ${runId})`

  const changedSince = (key: Fragment, runId: string): Fragment =>
    sql`EXISTS (SELECT 1 FROM stamps s WHERE s.key = ${key} AND s.commit_no > ${commitOf(runId)})`

  // A migration also rewrites the live edition, but sends no event, so it must not count as a later publish.
  const overtaken = (documentId: string, runId: string): Fragment => sql`(
    ${changedSince(sql`${`document:${documentId}`}`, runId)} AND (
      SELECT count(DISTINCT coalesce(state ->> ${inDocument("live.publishedAt")}, '')) > 1 OR total(action = 'publish' AND run_id IS NOT ${runId}) > 0
      FROM entity_versions v CROSS JOIN commits ON no = commit_no
      WHERE type = 'document' AND v.id = ${documentId} AND commit_no >= ${commitOf(runId)}))`

  /** `lists` gives a JSON list. */
  const listingPaths = (lists: Fragment, runId: string) => sql<{ path: string }>`
    WITH lists AS (
      SELECT value AS list FROM json_each(${lists})
      WHERE key < ${maxListings} AND NOT ${changedSince(sql`'list:' || value`, runId)})
    SELECT '/' AS path FROM lists WHERE list = ${sql.literal(homeList)}
    UNION SELECT '/' || substr(list, 6) FROM lists WHERE list GLOB 'term:*'
    UNION SELECT state ->> ${inCollection("listingPath")} FROM lists
      CROSS JOIN entities ON type = 'collection' AND id = substr(list, 12)
      WHERE list GLOB 'collection:*' AND state ->> ${inCollection("listingPath")} IS NOT NULL`

  const listsOfLive = (documentId: string): Fragment => sql`(
    SELECT json_group_array(list) FROM (
      SELECT 'collection:' || collection AS list FROM live_documents WHERE id = ${documentId}
      UNION ALL SELECT 'term:' || value FROM live_documents l, json_each(edition, '$.terms') WHERE l.id = ${documentId}))`

  return Publications.of({
    stateOf: (documentId, runId) =>
      read([
        sql<PublishStateRow>`
          SELECT ${commitOf(runId)} IS NOT NULL AS committed, ${overtaken(documentId, runId)} AS overtaken,
            l.path, l.locale, EXISTS (SELECT 1 FROM entities p WHERE ${subscribesTo(sql, sql`'published'`)}) AS subscribed
          FROM (SELECT 1) LEFT JOIN live_documents l ON l.id = ${documentId}`,
        listingPaths(listsOfLive(documentId), runId),
      ]).pipe(
        Effect.map(([[row], listings]) => ({
          committed: Boolean(row?.committed),
          overtaken: Boolean(row?.overtaken),
          live: row?.path
            ? {
                path: row.path,
                listings: pathsIn(row.locale || undefined, listings),
                subscribed: Boolean(row.subscribed),
              }
            : undefined,
        })),
      ),
    listingPaths: ({ lists, locale }, runId) =>
      Effect.map(all(listingPaths(sql`${JSON.stringify(lists)}`, runId)), (rows) => pathsIn(locale, rows)),
    notify: Effect.fnUntraced(function* (type, documentId, url, runId) {
      const event = { id: runId, type, data: { documentId, url }, at: yield* Clock.currentTimeMillis }
      return (yield* all(queueEvent(sql, event, sql`NOT ${overtaken(documentId, runId)}`))).length > 0
    }),
  })
})

/**
 * Runs any statement of the public path over drafts or a release. A table in `WITH` hides the stored one of its name, so
 * each is defined again here: its stored rows, less those of what is revised, plus the rows that the revisions would give.
 */
import type { Perspective } from "../../../../services/site/public/Perspective.ts"
import { fieldValuesOf, hasStaleExcerpt } from "../FieldIndex.ts"
import { jsonPath } from "../StatePaths.ts"
import type { Bound } from "./Binder.ts"

const inDraft = (keys: "draft" | "draft.date"): string => `e.state ->> ${jsonPath("document", keys)}`

/** A draft without a date is dated by its last change. */
const drafts = `
  SELECT d.id, d.n, d.collection, json_set(${inDraft("draft")}, '$.date', coalesce(${inDraft("draft.date")}, m.at), '$.publishedAt', m.at) AS edition
  FROM documents d CROSS JOIN main.entities e ON e.type = 'document' AND e.id = d.id CROSS JOIN commits m ON m.no = d.version
  WHERE d.changed`

// The casts give each column the affinity of its stored twin, without which SQLite would copy the whole table first.
const text = (value: string): string => `CAST(${value} AS TEXT)`

/** `revised` has `id`, `n`, `collection`, and an `edition` that is NULL for a document which is taken down. */
const documentTables = (revised: string): string => `
  revised AS MATERIALIZED (${revised}),
  arriving AS MATERIALIZED (
    SELECT CAST(r.n AS INTEGER) AS n, ${text("r.id")} AS id, ${text("edition ->> 'path'")} AS path, ${text("r.collection")} AS collection,
      CAST(edition ->> 'date' AS INTEGER) AS date, c.id AS content_id, c.title, c.excerpt, ${text("edition")} AS edition,
      ${text("edition ->> 'slug'")} AS slug, ${text("edition ->> 'parent'")} AS parent,
      CAST(${hasStaleExcerpt("r.collection")} AS INTEGER) AS stale_excerpt
    FROM revised r CROSS JOIN contents c ON c.id = r.edition ->> 'content'),
  live_documents AS NOT MATERIALIZED (
    SELECT n, id, path, collection, date, content_id, title, excerpt, edition, slug, parent, stale_excerpt
    FROM main.live_documents WHERE id NOT IN (SELECT id FROM revised) UNION ALL SELECT * FROM arriving),
  arriving_listings AS MATERIALIZED (
    SELECT ${text("'collection:' || collection")} AS list, date, id AS document_id FROM arriving
    UNION SELECT ${text("'term:' || value")}, date, arriving.id FROM arriving, json_each(edition, '$.terms')),
  listings AS NOT MATERIALIZED (
    SELECT * FROM main.listings WHERE document_id NOT IN (SELECT id FROM revised) UNION ALL SELECT * FROM arriving_listings),
  listing_blocks AS NOT MATERIALIZED (SELECT *, 1 AS size FROM listings),
  arriving_values AS MATERIALIZED (
    SELECT DISTINCT document_id, ${text("field")} AS field, value, sort_key, date FROM (${fieldValuesOf("arriving l")})),
  field_values AS NOT MATERIALIZED (
    SELECT * FROM main.field_values WHERE document_id NOT IN (SELECT id FROM revised) UNION ALL SELECT * FROM arriving_values)`

const releaseTables = (release: string): string => `
  revised_entities AS MATERIALIZED (
    SELECT ${text("type")} AS type, ${text("id")} AS id, CAST(0 AS INTEGER) AS version, ${text("state")} AS state
    FROM release_entities WHERE release = ${release}),
  entities AS NOT MATERIALIZED (
    SELECT type, id, version, state FROM main.entities WHERE (type, id) NOT IN (SELECT type, id FROM revised_entities)
    UNION ALL SELECT * FROM revised_entities WHERE state IS NOT NULL),
  ${documentTables(`SELECT id, n, collection, edition FROM release_documents WHERE release = ${release}`)}`

export const seenFrom = (perspective: Perspective, [statement, params]: Bound): Bound => {
  if (perspective._tag === "Live") return [statement, params]
  const rest = /^\s*WITH /.test(statement) ? statement.replace("WITH ", ", ") : statement
  return perspective._tag === "Drafts"
    ? [`WITH ${documentTables(drafts)} ${rest}`, params]
    : [`WITH ${releaseTables(`+?${params.length + 1}`)} ${rest}`, [...params, perspective.id]]
}

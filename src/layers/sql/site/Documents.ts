import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Fragment } from "effect/sql/Statement"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { Documents, type Holder, type Use } from "../../../services/site/Documents.ts"
import type { Document } from "../../../services/site/model/Document.ts"
import { asTitle } from "../../../services/site/model/Content.ts"
import { Database } from "../Database.ts"
import { contentOf, type ContentRow } from "./ContentRows.ts"
import { listDocuments } from "./DocumentList.ts"
import { entityOf, type EntityRow } from "./Entities.ts"
import { isShared } from "./public/PreviewLinks.ts"
import { abridgedKey, knownFields } from "./ShortFields.ts"
import { inCollection, inDocument, inRedirect, literal } from "./StatePaths.ts"
import { within } from "./TokenLimits.ts"
import { isTranslated, outdatedSince } from "./Translations.ts"

interface OpenRow extends ContentRow {
  readonly version: number
  readonly state: string
  readonly at: number
  readonly actor: string
  readonly action: string
  readonly collection: string
  readonly terms: string
  readonly outdated_since: number | null
}

interface TitleRow {
  readonly title: string
  readonly former: unknown
  readonly present: unknown
}

/** Whether the content `c` is the draft or the live edition of the document `d`, or waits in a release. */
const isCurrent = literal(`(c.id IN (d.content_id, (SELECT content_id FROM live_documents WHERE n = d.n))
  OR c.id IN (SELECT content_id FROM release_documents p CROSS JOIN releases r ON r.id = p.release
              WHERE p.id = d.id AND r.published_at IS NULL))`)

// Only the opening of a long value is at hand.
const givesTitle = (value: unknown, title: string): boolean => asTitle(value).slice(0, 200) === title.slice(0, 200)

export const layer: Layer.Layer<Documents, never, Database | Blobs> = Layer.effect(
  Documents,
  Effect.gen(function* () {
    const db = yield* Database
    const { sql, all, first, guard } = db
    const blobs = yield* Blobs

    const holders = (paths: Fragment): Fragment => sql`
      SELECT path, 'document' AS type, id FROM documents WHERE path IN (${paths}) AND NOT trashed
      UNION SELECT path, 'document', id FROM live_documents WHERE path IN (${paths})
      UNION SELECT id, type, id FROM entities WHERE type = 'rootFile' AND id IN (${paths})
      UNION SELECT state ->> ${inCollection("listingPath")}, type, id FROM entities
        WHERE type = 'collection' AND state ->> ${inCollection("listingPath")} IN (${paths})`

    const users = (target: string): Fragment => sql`
      SELECT DISTINCT d.id, d.title, d.status FROM content_uses u
      CROSS JOIN contents c ON c.id = u.content_id CROSS JOIN documents d ON d.id = c.document_id
      WHERE u.target = ${target} AND d.id <> ${target} AND ${isCurrent}`

    const openingOf = (field: string): Fragment => sql`substr(coalesce(
      ${literal(knownFields)} ->> ${`$."${field}"."${abridgedKey}"`}, ${literal(knownFields)} ->> ${`$."${field}"`}), 1, 1000)`

    const open: Documents["Service"]["open"] = Effect.fnUntraced(function* (id) {
      const row = yield* first(sql<OpenRow>`
        SELECT c.*, e.version, e.state, m.at, m.actor, m.action, ${outdatedSince} AS outdated_since,
          (SELECT json_object('id', k.id, 'version', k.version, 'state', k.state) FROM entities k
           WHERE k.type = 'collection' AND k.id = e.state ->> ${inDocument("collection")}) AS collection,
          (SELECT json_group_array(json_object('id', t.id, 'version', t.version, 'state', t.state))
           FROM json_each(e.state, ${inDocument("draft.terms")}) j CROSS JOIN entities t ON t.type = 'term' AND t.id = j.value) AS terms
        FROM entities e JOIN commits m ON m.no = e.version JOIN contents c ON c.id = e.state ->> ${inDocument("draft.content")}
        WHERE e.type = 'document' AND e.id = ${id}`)
      if (row === undefined || row.collection === null) return undefined
      return {
        document: entityOf("document", { ...row, id }),
        collection: entityOf("collection", JSON.parse(row.collection)),
        content: yield* contentOf(blobs, row),
        terms: (JSON.parse(row.terms) as Array<EntityRow>).map((term) => entityOf("term", term)),
        updatedAt: row.at,
        updatedBy: row.actor,
        action: row.action,
        outdatedSince: row.outdated_since ?? undefined,
      }
    })

    return Documents.of({
      open,
      list: listDocuments(db),
      holdersOf: (paths) => all(sql<Holder>`${holders(sql`SELECT value FROM json_each(${JSON.stringify(paths)})`)}`),
      usesOf: (target, limit, collections) =>
        all(sql<Use>`${users(target)} AND ${within(sql, sql`d.collection`, collections)} LIMIT ${limit}`),
      // SQL cannot tidy white space as a title does, so it only narrows the rows by the title's first word.
      titlesFrom: (collection, former, present = "") =>
        all(sql<TitleRow>`
          SELECT * FROM (
            SELECT c.title, ${openingOf(former)} AS former, ${openingOf(present)} AS present
            FROM documents d CROSS JOIN contents c ON c.document_id = d.id
            WHERE d.collection = ${collection} AND c.title <> '' AND ${isCurrent})
          WHERE title IS NOT present AND instr(former, substr(title, 1, min(200, instr(title || ' ', ' ') - 1)))
          LIMIT 1000`).pipe(
          Effect.map((rows) =>
            rows.flatMap((row) =>
              givesTitle(row.former, row.title) && !givesTitle(row.present, row.title) ? row.title : [],
            ),
          ),
        ),
      menuLinksOnlyTo: ({ draft, publishedPath }) =>
        all(sql<{ url: string }>`
          SELECT url FROM menu_links m WHERE withdrawn AND path IN (${draft.path}, ${publishedPath})
            AND NOT EXISTS (SELECT 1 FROM documents WHERE path = m.path AND NOT trashed)`).pipe(
          Effect.map((rows) => rows.map(({ url }) => url)),
        ),
      eraseHistory: (id) => {
        // A redirect that has ever led elsewhere has other history too, so it is kept.
        const redirects = sql`
          SELECT id FROM entity_versions WHERE type = 'redirect' AND state IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM menu_links WHERE path = id) GROUP BY id HAVING min(state ->> ${inRedirect("document")} IS ${id})`
        const versions = sql`entity_versions WHERE type = 'document' AND id = ${id} AND state IS NOT NULL`
        return [
          guard("unlocked", sql`SELECT run_id FROM locks`),
          sql`DELETE FROM stored_pages WHERE path IN (SELECT state ->> ${inDocument("live.path")} FROM ${versions})`,
          sql`DELETE FROM entities WHERE type = 'redirect' AND id IN (${redirects})`,
          sql`DELETE FROM entity_versions WHERE type = 'redirect' AND id IN (${redirects})`,
          sql`DELETE FROM ${versions}`,
          sql`DELETE FROM pruned_spans WHERE type = 'document' AND id = ${id}`,
          sql`DELETE FROM contents WHERE document_id = ${id}`,
          ...["entities", "entity_versions"].map(
            (table) =>
              sql`DELETE FROM ${sql.literal(table)} WHERE type = 'note' AND id > ${`${id}/`} AND id < ${`${id}0`}`,
          ),
        ]
      },
      requireFreePath: (id, path) => [
        guard("path", sql`SELECT path FROM (${holders(sql`${path}`)}) WHERE id <> ${id}`),
      ],
      requireFreeLivePaths: (changes) => {
        const livePaths = changes.flatMap(({ type, id, state }) =>
          type === "document" ? [[id, (state as Document | null)?.live?.path ?? null]] : [],
        )
        const taken = sql`
          WITH changing AS MATERIALIZED (
              SELECT value ->> 0 AS id, value ->> 1 AS path FROM json_each(${JSON.stringify(livePaths)})),
            wanted AS MATERIALIZED (
              SELECT path FROM changing
              WHERE NOT EXISTS (SELECT 1 FROM documents WHERE id = changing.id AND +path = changing.path))
          SELECT path FROM (${holders(sql`SELECT path FROM wanted`)})
          WHERE EXISTS (SELECT 1 FROM wanted) AND (type <> 'document' OR id NOT IN (SELECT id FROM changing))`
        return [guard("path", taken)]
      },
      requireUnused: (target) => [guard("unused", sql`SELECT id FROM (${users(target)})`)],
      requireEmpty: (collection) => [guard("empty", sql`SELECT id FROM documents WHERE collection = ${collection}`)],
      coalesce: ({ id, version }, next, { actor, token = null }, since) => {
        const superseded = sql`
          EXISTS (SELECT 1 FROM commits WHERE no = ${version} AND action = 'autosave' AND actor = ${actor}
            AND token IS ${token} AND at >= ${since})
          AND NOT EXISTS (SELECT 1 FROM locks) AND NOT ${isShared(sql, sql`${id}`, sql`${version}`)}
          AND NOT ${isTranslated(sql, sql`${id}`, sql`${version}`)}`
        return [
          sql`DELETE FROM entity_versions WHERE type = 'document' AND id = ${id} AND commit_no = ${version} AND ${superseded}`,
          sql`DELETE FROM contents WHERE commit_no = ${version} AND id <> ${next.draft.content} AND ${superseded}`,
        ]
      },
    })
  }),
)

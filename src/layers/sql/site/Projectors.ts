/** The derived tables of each type of entity that has any. Triggers on `live_documents` keep listings, stamps and the search queue. */
import type { Fragment } from "effect/sql/Statement"
import type { Projector } from "./Projection.ts"
import { inCollection, inDocument, inMenu, inRelease, jsonPath, literal } from "./StatePaths.ts"

/** What `sameEdition` compares. */
const compared = (edition: "draft" | "live"): Fragment => {
  const keys = ["content", "slug", "path", "date", "parent", "terms"] as const
  return literal(`json_extract(state, ${keys.map((key) => jsonPath("document", `${edition}.${key}`)).join(", ")})`)
}

// Until a release goes live, its editions are dated by when they were added.
const pins = literal(`(
  SELECT json_group_array(json_array(p.value ->> 'release', p.value ->> 'version', json_set(p.value -> 'edition',
    '$.date', coalesce(p.value ->> '$.edition.date', p.value ->> 'at'), '$.publishedAt', p.value ->> 'at')))
  FROM json_each(state, ${jsonPath("document", "pins")}) p)`)

export const projectDocuments: Projector = ({ sql, guard }, versions) => {
  const documents = sql`(SELECT * FROM (${versions}) WHERE +type = 'document')`
  const arriving = sql`(SELECT * FROM ${documents} v WHERE state ->> ${inDocument("live")} IS NOT NULL
                        AND NOT EXISTS (SELECT 1 FROM live_documents WHERE id = v.id))`
  const after = [
    // Passing the existing `n` keeps an update from using up a number, which would leave gaps in the sitemap files.
    sql`INSERT INTO documents (n, id, version, collection, trashed, status, owner, path, title, content_id, scheduled_at,
          former_path, pins, review, changed, takedown_at)
        SELECT (SELECT n FROM documents WHERE id = v.id), v.id, v.commit_no, state ->> ${inDocument("collection")}, state ->> ${inDocument("trashed")},
          iif(state ->> ${inDocument("trashed")}, 'trashed',
            iif(state ->> ${inDocument("live")} IS NOT NULL, 'published', iif(state ->> ${inDocument("schedule")} IS NULL, 'draft', 'scheduled'))),
          state ->> ${inDocument("owner")}, state ->> ${inDocument("draft.path")},
          (SELECT title FROM contents WHERE id = state ->> ${inDocument("draft.content")}),
          state ->> ${inDocument("draft.content")}, state ->> ${inDocument("schedule.at")}, nullif(state ->> ${inDocument("publishedPath")}, state ->> ${inDocument("draft.path")}),
          ${pins},
          iif(state ->> ${inDocument("trashed")} OR state ->> ${inDocument("review")} IS NULL, NULL,
            iif(state ->> ${inDocument("draft.approval")} IS NULL, state ->> ${inDocument("review")}, 'approved')),
          NOT state ->> ${inDocument("trashed")} AND ${compared("draft")} <> ${compared("live")},
          state ->> ${inDocument("takedownAt")}
        FROM ${documents} v WHERE state IS NOT NULL
        ON CONFLICT (id) DO UPDATE SET version = excluded.version, collection = excluded.collection,
          trashed = excluded.trashed, status = excluded.status, owner = excluded.owner, path = excluded.path,
          title = excluded.title, content_id = excluded.content_id, scheduled_at = excluded.scheduled_at,
          former_path = excluded.former_path, pins = excluded.pins, review = excluded.review, changed = excluded.changed,
          takedown_at = excluded.takedown_at`,
    // Only if the live edition changed, so that saving a draft makes no stored page stale.
    sql`DELETE FROM live_documents WHERE n IN (
          SELECT l.n FROM ${documents} v CROSS JOIN live_documents l ON l.id = v.id
          WHERE l.edition IS NOT v.state ->> ${inDocument("live")})`,
    guard(
      "path",
      sql`SELECT state ->> ${inDocument("live.path")} AS wanted FROM ${arriving} GROUP BY wanted
          HAVING count(*) > 1 OR EXISTS (SELECT 1 FROM live_documents WHERE path = wanted)`,
    ),
    sql`INSERT INTO live_documents (n, id, path, collection, date, content_id, title, excerpt, edition)
        SELECT d.n, v.id, state ->> ${inDocument("live.path")}, d.collection, state ->> ${inDocument("live.date")}, c.id, c.title, c.excerpt,
          state ->> ${inDocument("live")}
        FROM ${arriving} v CROSS JOIN documents d ON d.id = v.id
        LEFT JOIN contents c ON c.id = state ->> ${inDocument("live.content")}`,
  ]
  return { after }
}

/** Reindexes a collection that loses a field or gets an old one back, so that search finds only current fields. */
export const projectCollections: Projector = ({ sql }, versions) => {
  const fieldIds = (row: string): Fragment =>
    sql`SELECT value ->> 'id' AS field FROM json_each(${sql.literal(row)}.state, ${inCollection("fields")})`
  const reindex = sql`
    INSERT INTO search_queue SELECT n, (SELECT max(no) FROM commits) FROM (
      SELECT v.id FROM (${versions}) v CROSS JOIN entities e ON e.type = v.type AND e.id = v.id
      WHERE +v.type = 'collection' AND v.state IS NOT NULL AND (EXISTS (${fieldIds("e")} EXCEPT ${fieldIds("v")}) OR EXISTS (
        SELECT 1 FROM (${fieldIds("v")} EXCEPT ${fieldIds("e")}), entity_versions old
        WHERE old.type = v.type AND old.id = v.id AND old.commit_no < v.commit_no AND instr(old.state, json_quote(field))))
    ) k CROSS JOIN documents d ON d.collection = k.id AND d.trashed = 0 WHERE d.status = 'published'
    ON CONFLICT DO UPDATE SET commit_no = excluded.commit_no`
  return { before: [reindex] }
}

export const projectMenus: Projector = ({ sql }, versions) => {
  const hasMenu = sql`EXISTS (SELECT 1 FROM (${versions}) WHERE +type = 'menu')`
  const after = [
    sql`DELETE FROM menu_links WHERE ${hasMenu}`,
    sql`INSERT INTO new_menu_links SELECT value ->> 'url' FROM entities, json_each(state, ${inMenu("items")})
        WHERE entities.type = 'menu' AND ${hasMenu}`,
  ]
  return { after }
}

export const projectReleases: Projector = ({ sql }, versions) => {
  const releases = sql`(SELECT * FROM (${versions}) WHERE +type = 'release')`
  const after = [
    sql`DELETE FROM releases WHERE id IN (SELECT id FROM ${releases} WHERE state IS NULL)`,
    sql`INSERT INTO releases (id, revision, scheduled_at, published_at, run_id)
        SELECT id, commit_no, state ->> ${inRelease("schedule.at")}, state ->> ${inRelease("published.at")},
          state ->> ${inRelease("published.runId")}
        FROM ${releases} WHERE state IS NOT NULL
        ON CONFLICT DO UPDATE SET revision = excluded.revision, scheduled_at = excluded.scheduled_at,
          published_at = excluded.published_at, run_id = excluded.run_id`,
  ]
  return { after }
}

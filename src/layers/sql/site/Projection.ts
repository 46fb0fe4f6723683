/**
 * The statements that every commit is made of. They work on sets, so a commit of one version and a commit of
 * thousands are the same few statements, whether the versions come from a request, a staging table or a backup.
 */
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment, Statement } from "effect/sql/Statement"
import type { GuardFailed } from "../../../services/platform/Batch.ts"
import { Unavailable } from "../../../services/platform/Refusals.ts"
import { type Authorship, Outdated, PathTaken } from "../../../services/site/Commits.ts"
import type { Database } from "../Database.ts"

type Db = Database["Service"]
type Statements = ReadonlyArray<Statement<unknown>>

/** Inside a batch, the number of the commit that it has begun. */
export const thisCommit = (sql: SqlClient): Fragment => sql.literal("(SELECT max(no) FROM commits)")

/** Takes the next number, unless the site is closed to this writer. */
export const beginCommit = ({ sql, guard }: Db, { actor, action, runId }: Authorship, now: number): Statements => [
  guard("open", sql`SELECT closed FROM site_state WHERE closed IS NOT NULL AND closed_by IS NOT ${runId ?? ""}`),
  sql`INSERT INTO commits (at, actor, action, run_id)
      SELECT max(${now}, coalesce((SELECT max(at) FROM commits), 0)), ${actor}, ${action}, ${runId ?? null}`,
]

/** The guards of a commit as its typed errors. Any other guard is its owner's to explain. */
export const commitRefusal = (failed: GuardFailed): Outdated | PathTaken | Unavailable | GuardFailed => {
  switch (failed.guard) {
    case "latest":
      return new Outdated({ entity: failed.detail })
    case "path":
      return new PathTaken({ path: failed.detail })
    case "open":
      return new Unavailable({ message: failed.detail })
    default:
      return failed
  }
}

export const versionsOfThisCommit = (sql: SqlClient): Fragment =>
  sql`SELECT * FROM entity_versions INDEXED BY entity_versions_by_commit WHERE commit_no = ${thisCommit(sql)}`

/** Which groups of statements a set of versions needs. Leaving one out only saves time. */
export interface Touches {
  readonly documents: boolean
  readonly others: boolean
  readonly tombstones: boolean
}

const projectDocuments = ({ sql, guard }: Db, versions: Fragment): Statements => {
  const documents = sql`(SELECT * FROM (${versions}) WHERE +type = 'document')`
  const arriving = sql`(SELECT * FROM ${documents} v WHERE state ->> 'live' IS NOT NULL
                        AND NOT EXISTS (SELECT 1 FROM live_documents WHERE id = v.id))`
  return [
    // Without its own `n`, an update would use one up, and leave the sitemap files half empty.
    sql`INSERT INTO documents (n, id, version, collection, trashed, status, owner, path, title, content_id, scheduled_at,
          former_path)
        SELECT (SELECT n FROM documents WHERE id = v.id), v.id, v.commit_no, state ->> 'collection', state ->> 'trashed',
          iif(state ->> 'trashed', 'trashed',
            iif(state ->> 'live' IS NOT NULL, 'published', iif(state ->> 'schedule' IS NULL, 'draft', 'scheduled'))),
          state ->> 'owner', state ->> '$.draft.path',
          (SELECT title FROM contents WHERE id = state ->> '$.draft.content'),
          state ->> '$.draft.content', state ->> '$.schedule.at', nullif(state ->> 'publishedPath', state ->> '$.draft.path')
        FROM ${documents} v WHERE state IS NOT NULL
        ON CONFLICT (id) DO UPDATE SET version = excluded.version, collection = excluded.collection,
          trashed = excluded.trashed, status = excluded.status, owner = excluded.owner, path = excluded.path,
          title = excluded.title, content_id = excluded.content_id, scheduled_at = excluded.scheduled_at,
          former_path = excluded.former_path`,
    // A save of the draft leaves the live row alone, and with it every stored page.
    sql`DELETE FROM live_documents WHERE n IN (
          SELECT l.n FROM ${documents} v CROSS JOIN live_documents l ON l.id = v.id
          WHERE l.edition IS NOT v.state ->> 'live')`,
    guard(
      "path",
      sql`SELECT state ->> '$.live.path' AS wanted FROM ${arriving} GROUP BY wanted
          HAVING count(*) > 1 OR EXISTS (SELECT 1 FROM live_documents WHERE path = wanted)`,
    ),
    sql`INSERT INTO live_documents (n, id, path, collection, date, content_id, title, excerpt, edition)
        SELECT d.n, v.id, state ->> '$.live.path', d.collection, state ->> '$.live.date', c.id, c.title, c.excerpt,
          state ->> 'live'
        FROM ${arriving} v CROSS JOIN documents d ON d.id = v.id
        LEFT JOIN contents c ON c.id = state ->> '$.live.content'`,
  ]
}

/** Brings the derived tables up to `versions`, a query for rows of `entity_versions` that are their entities' latest. */
export const project = (db: Db, versions: Fragment, touches: Touches): Statements => {
  const { sql } = db
  const stampOthers = sql`
    INSERT INTO stamps
    SELECT iif(type IN ('term', 'media', 'redirect'), type || ':' || id, 'shell'), ${thisCommit(sql)}
    FROM (${versions}) WHERE +type <> 'document'
    ON CONFLICT DO UPDATE SET commit_no = excluded.commit_no`
  const hasMenu = sql`EXISTS (SELECT 1 FROM (${versions}) WHERE +type = 'menu')`
  const listMenuLinks = [
    sql`DELETE FROM menu_links WHERE ${hasMenu}`,
    sql`INSERT INTO new_menu_links SELECT value ->> 'url' FROM entities, json_each(state, '$.items')
        WHERE entities.type = 'menu' AND ${hasMenu}`,
  ]
  const removals = [
    sql`DELETE FROM entities WHERE (type, id) IN (SELECT type, id FROM (${versions}) WHERE state IS NULL)`,
    sql`DELETE FROM documents WHERE id IN (SELECT id FROM (${versions}) WHERE state IS NULL AND +type = 'document')`,
  ]
  return [
    sql`INSERT INTO entities SELECT type, id, commit_no, state FROM (${versions}) WHERE state IS NOT NULL
        ON CONFLICT DO UPDATE SET version = excluded.version, state = excluded.state`,
    ...(touches.tombstones ? removals : []),
    ...(touches.documents ? projectDocuments(db, versions) : []),
    ...(touches.others ? [stampOthers, ...listMenuLinks] : []),
    sql`UPDATE menu_links SET withdrawn = NOT withdrawn
        WHERE withdrawn <> (SELECT t.withdrawn FROM menu_link_targets t WHERE t.url = menu_links.url)`,
  ]
}

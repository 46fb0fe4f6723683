/**
 * The statements that every commit is made of. They work on sets, so a commit of one version and a commit of
 * thousands are the same few statements, whether the versions come from a request, a staging table or a backup.
 */
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment, Statement } from "effect/sql/Statement"
import type { GuardFailed } from "../../../services/platform/Batch.ts"
import type { Unavailable } from "../../../services/platform/Refusals.ts"
import { type Closure, siteClosed } from "../../../services/site/Closure.ts"
import { type Authorship, Outdated, PathTaken } from "../../../services/site/Commits.ts"
import { type AnyDefinition, EntityType, entityTypes } from "../../../services/site/model/Entity.ts"
import { globalsStamp } from "../../../services/site/public/Stamps.ts"
import type { Database } from "../Database.ts"
import {
  projectCollections,
  projectDocuments,
  projectMenus,
  projectReleases,
  projectSettings,
  projectTerms,
} from "./Projectors.ts"
import { isWithdrawn } from "./MenuLinks.ts"
import { translationsOfLink } from "./public/Queries.ts"
import { typesWhere } from "./StatePaths.ts"

type Db = Database["Service"]
type Statements = ReadonlyArray<Statement<unknown>>

/** Inside a batch, the number of the commit that it has begun. */
export const thisCommit = (sql: SqlClient): Fragment => sql.literal("(SELECT max(no) FROM commits)")

/** Inserts the commit's row, unless the site is closed to this writer. */
export const beginCommit = (
  { sql, guard }: Db,
  { actor, token, action, runId }: Authorship,
  now: number,
): Statements => [
  guard("open", sql`SELECT closed FROM site_state WHERE closed IS NOT NULL AND closed_by IS NOT ${runId ?? ""}`),
  sql`INSERT INTO commits (at, actor, action, run_id, token)
      SELECT max(${now}, coalesce((SELECT max(at) FROM commits), 0)), ${actor}, ${action}, ${runId ?? null},
        coalesce(${token ?? null}, (SELECT token FROM runs WHERE id = ${runId ?? null} AND actor = ${actor}))`,
]

/** Maps a commit's own guards to typed errors. The failure of a guard that the caller added is passed on. */
export const commitRefusal = (failed: GuardFailed): Outdated | PathTaken | Unavailable | GuardFailed => {
  switch (failed.guard) {
    case "latest":
      return new Outdated({ entity: failed.detail })
    case "path":
      return new PathTaken({ path: failed.detail })
    case "open":
      return siteClosed(failed.detail as Closure)
    default:
      return failed
  }
}

export const versionsOfThisCommit = (sql: SqlClient): Fragment =>
  sql`SELECT * FROM entity_versions INDEXED BY entity_versions_by_commit WHERE commit_no = ${thisCommit(sql)}`

/** Keeps the tables that are derived from one type of entity. `versions` may hold those of other types too. */
export type Projector = (db: Db, versions: Fragment) => { readonly before?: Statements; readonly after?: Statements }

const projectors: Partial<Record<EntityType, Projector>> = {
  collection: projectCollections,
  document: projectDocuments,
  menu: projectMenus,
  term: projectTerms,
  release: projectReleases,
  setting: projectSettings,
}

const linkNow = `(${isWithdrawn}, ${translationsOfLink})`

const stampedByName = typesWhere(({ stales }) => stales === "pages that name it")
const isStampedHere = ({ stales }: AnyDefinition): boolean => stales === "every page" || stales === "pages that name it"

/**
 * Brings the derived tables up to `versions`, a query for rows of `entity_versions` that are their entities' latest.
 * Saying which types they have, and that none is a tombstone, only saves statements.
 */
export const project = (
  db: Db,
  versions: Fragment,
  {
    types = EntityType.literals,
    tombstones = true,
  }: { readonly types?: ReadonlyArray<EntityType>; readonly tombstones?: boolean } = {},
): Statements => {
  const { sql } = db
  const own = EntityType.literals.flatMap((type) =>
    types.includes(type) ? (projectors[type]?.(db, versions) ?? []) : [],
  )
  const removals = [
    sql`DELETE FROM entities WHERE (type, id) IN (SELECT type, id FROM (${versions}) WHERE state IS NULL)`,
    sql`DELETE FROM documents WHERE id IN (SELECT id FROM (${versions}) WHERE state IS NULL AND +type = 'document')`,
  ]
  const stamp = sql`
    INSERT INTO stamps SELECT iif(type IN ${sql.literal(stampedByName)}, type || ':' || id, ${globalsStamp}), ${thisCommit(sql)}
    FROM (${versions}) WHERE +type IN ${sql.literal(typesWhere(isStampedHere))}
    ON CONFLICT DO UPDATE SET commit_no = excluded.commit_no`
  return [
    ...own.flatMap(({ before = [] }) => before),
    sql`INSERT INTO entities SELECT type, id, commit_no, state FROM (${versions}) WHERE state IS NOT NULL
        ON CONFLICT DO UPDATE SET version = excluded.version, state = excluded.state`,
    ...(tombstones ? removals : []),
    ...own.flatMap(({ after = [] }) => after),
    ...(types.some((type) => isStampedHere(entityTypes[type])) ? [stamp] : []),
    // A document, a redirect, a term or a collection can each decide where a menu's link leads.
    sql`UPDATE menu_links AS m SET (withdrawn, translations) = ${sql.literal(linkNow)}
        WHERE (withdrawn, translations) IS NOT ${sql.literal(linkNow)}`,
  ]
}

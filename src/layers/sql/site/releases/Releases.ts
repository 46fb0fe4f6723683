import { isInPublicField } from "../MediaLibrary.ts"
import { among } from "../backup/Keys.ts"
import type { Release } from "../../../../services/site/model/Release.ts"
import { maxProblems } from "../../../../services/site/releases/Problems.ts"
import { storeLayer } from "../../Database.ts"
import { readState } from "../../../../services/site/model/Entity.ts"
import { pinIn } from "../../../../services/site/model/Document.ts"
import { labelOf, sliceAction } from "../rewind/Fragments.ts"
import { inMedia, inPending, inRelease } from "../StatePaths.ts"
import type { Fragment } from "effect/sql/Statement"
import { entityOf, type EntityRow } from "../Entities.ts"
import * as Effect from "effect/Effect"
import {
  type Clash,
  type PendingChange,
  type PinnedDocument,
  type Released,
  type ReleaseHead,
  Releases,
} from "../../../../services/site/releases/Releases.ts"

interface HeadRow extends EntityRow {
  readonly revision: number
  readonly size: number
}

interface PinnedRow extends EntityRow {
  readonly title: string
  readonly uses: string
}

interface PendingRow extends EntityRow {
  readonly current_version: number | null
  readonly current_state: string | null
}

interface ReleasedRow extends Pick<Released, "type" | "id" | "label" | "version" | "commit"> {
  readonly before: string | null
  readonly after: string | null
  readonly current: string | null
  readonly republished: number
  readonly pruned: number
}

const headOf = ({ revision, size, ...row }: HeadRow): ReleaseHead => ({
  release: entityOf("release", row),
  revision,
  size,
})

const changeOf = ({ current_version: version, current_state: state, ...row }: PendingRow): PendingChange => {
  const pending = entityOf("pending", row)
  const { type, id } = pending.state
  return { pending, current: version === null || state === null ? undefined : entityOf(type, { id, version, state }) }
}

const releasedOf = ({ before, after, current, republished, pruned, ...row }: ReleasedRow): Released => {
  const stateOf = (json: string | null) => (json === null ? null : readState(row.type, json))
  return {
    ...row,
    before: stateOf(before),
    after: stateOf(after),
    current: stateOf(current),
    republished: Boolean(republished),
    pruned: Boolean(pruned),
  }
}

export const layer = storeLayer(Releases, ({ sql, all, first, read, guard }) => {
  /** Their ids begin with the release's and a slash, after which "0" is the next character. */
  const pendingIn = (release: Fragment): Fragment =>
    sql`entities p WHERE p.type = 'pending' AND p.id > ${release} || '/' AND p.id < ${release} || '0'`

  const sizeOf = (release: Fragment): Fragment =>
    sql`(SELECT count(*) FROM release_documents WHERE release = ${release}) + (SELECT count(*) FROM ${pendingIn(release)})`

  const writtenBy = (runId: Fragment): Fragment => sql`
    commits c CROSS JOIN entity_versions v INDEXED BY entity_versions_by_commit ON v.commit_no = c.no
    WHERE c.run_id = ${runId} AND +v.type <> 'release'`

  const heads = (condition: Fragment, limit: number) => sql<HeadRow>`
    SELECT e.id, e.version, e.state, r.revision,
      iif(r.run_id IS NULL, ${sizeOf(sql`r.id`)}, (SELECT count(*) FROM ${writtenBy(sql`r.run_id`)})) AS size
    FROM releases r CROSS JOIN entities e ON e.type = 'release' AND e.id = r.id
    WHERE ${condition} ORDER BY r.id DESC LIMIT ${limit}`

  const namesakes = ({ name, owner, token }: Release) =>
    heads(
      sql`r.published_at IS NULL AND e.state ->> ${inRelease("name")} = ${name} AND e.state ->> ${inRelease("owner")} = ${owner}
        AND e.state ->> ${inRelease("token")} IS ${token ?? null}
        AND coalesce(e.state ->> ${inRelease("schedule")}, e.state ->> ${inRelease("undone")}) IS NULL`,
      1,
    )

  return Releases.of({
    namesake: (release) => Effect.map(first(namesakes(release)), (row) => row && headOf(row)),
    requireNoNamesake: (release) => [guard("latest", sql`SELECT 'release ' || id FROM (${namesakes(release)})`)],
    head: (id) => Effect.map(first(heads(sql`r.id = ${id}`, 1)), (row) => row && headOf(row)),
    open: Effect.fnUntraced(function* (id) {
      const [[head], pinned, pending, collectionRows] = yield* read([
        heads(sql`r.id = ${id}`, 1),
        sql<PinnedRow>`
          SELECT e.id, e.version, e.state, coalesce(p.title, d.title) AS title,
            coalesce((SELECT uses FROM contents WHERE id = p.content_id), '[]') AS uses
          FROM release_documents p CROSS JOIN documents d ON d.n = p.n
          CROSS JOIN entities e ON e.type = 'document' AND e.id = p.id WHERE p.release = ${id} ORDER BY p.id`,
        sql<PendingRow>`
          SELECT p.*, e.version AS current_version, e.state AS current_state
          FROM (SELECT id, version, state FROM ${pendingIn(sql`${id}`)}) p
          LEFT JOIN entities e ON e.type = p.state ->> ${inPending("type")} AND e.id = p.state ->> ${inPending("id")}`,
        sql<EntityRow>`SELECT id, version, state FROM entities WHERE type = 'collection'`,
      ])
      if (head === undefined) return undefined
      const collections = new Map(collectionRows.map((row) => [row.id, entityOf("collection", row)]))
      const documents = pinned.map((row): PinnedDocument => {
        const document = entityOf("document", row)
        const [collection, pin] = [collections.get(document.state.collection)!, pinIn(document.state, id)!]
        return { document, collection, pin, title: row.title, uses: JSON.parse(row.uses) }
      })
      return { ...headOf(head), documents, changes: pending.map(changeOf) }
    }),
    list: ({ published, token, after = "~", limit }) => {
      const status = published === undefined ? "true" : `r.published_at IS ${published ? "NOT " : ""}NULL`
      const madeWith = token === undefined ? sql`true` : sql`e.state ->> ${inRelease("token")} = ${token}`
      return Effect.map(all(heads(sql`r.id < ${after} AND ${sql.literal(status)} AND ${madeWith}`, limit)), (rows) =>
        rows.map(headOf),
      )
    },
    releasedBy: (runId) =>
      all(sql<ReleasedRow>`
        SELECT v.type, v.id, ${labelOf(sql, "v")} AS label, v.commit_no AS "commit", v.state AS after,
          coalesce(e.version, 0) AS version, e.state AS current,
          (SELECT state FROM entity_versions WHERE type = v.type AND id = v.id AND commit_no < v.commit_no
           ORDER BY commit_no DESC LIMIT 1) AS before,
          EXISTS (SELECT 1 FROM entity_versions later CROSS JOIN commits ON no = later.commit_no
                  WHERE later.type = v.type AND later.id = v.id AND later.commit_no > v.commit_no
                    AND action IN ('publish', 'release', 'undo release', 'import', 'rewind', ${sliceAction})) AS republished,
          EXISTS (SELECT 1 FROM pruned_spans WHERE type = v.type AND id = v.id
                  AND v.commit_no - 1 BETWEEN from_commit AND to_commit - 1) AS pruned
        FROM (SELECT v.* FROM ${writtenBy(sql`${runId}`)}) v LEFT JOIN entities e ON e.type = v.type AND e.id = v.id`).pipe(
        Effect.map((rows) => rows.map(releasedOf)),
      ),
    clashes: (id) =>
      all(sql<Clash>`
        SELECT shared.type, shared.id, e.state ->> ${inRelease("name")} AS name FROM (
          SELECT 'document' AS type, other.id, other.release FROM release_documents own
          CROSS JOIN release_documents other ON other.id = own.id WHERE own.release = ${id}
          UNION ALL SELECT own.state ->> 'type', own.state ->> 'id', other.state ->> 'release'
          FROM (SELECT state FROM ${pendingIn(sql`${id}`)}) own CROSS JOIN entities other INDEXED BY pending_by_target
          WHERE other.type GLOB 'pending' AND other.state ->> 'type' = own.state ->> 'type'
            AND other.state ->> 'id' = own.state ->> 'id'
        ) shared CROSS JOIN releases r ON r.id = shared.release CROSS JOIN entities e ON e.type = 'release' AND e.id = r.id
        WHERE r.id <> ${id} AND r.published_at IS NULL`),
    referrers: (id) =>
      all(sql<{ target: string; title: string }>`
        SELECT p.id AS target, l.title FROM release_documents p CROSS JOIN content_uses u ON u.target = p.id
        CROSS JOIN contents c ON c.id = u.content_id CROSS JOIN live_documents l ON l.id = c.document_id AND l.content_id = c.id
        WHERE p.release = ${id} AND p.edition IS NULL
          AND NOT EXISTS (SELECT 1 FROM release_documents WHERE release = p.release AND id = l.id)
        LIMIT ${maxProblems}`),
    trashedFilesIn: (contents) =>
      all(sql<EntityRow>`
        SELECT id, version, state FROM entities WHERE type = 'media' AND state ->> ${inMedia("deletedAt")} IS NOT NULL
          AND id IN (SELECT used.value FROM contents c, json_each(c.uses) used WHERE c.id ${among(sql, contents)})`).pipe(
        Effect.map((rows) => rows.map((row) => entityOf("media", row))),
      ),
    shows: (id, media) =>
      first(sql`
        SELECT 1 FROM (SELECT ${media} AS id) e CROSS JOIN content_uses u ON u.target = e.id
        CROSS JOIN contents c ON c.id = u.content_id
        CROSS JOIN release_documents l ON l.release = ${id} AND l.id = c.document_id AND l.content_id = c.id
        WHERE ${isInPublicField}
        UNION ALL SELECT 1 FROM ${pendingIn(sql`${id}`)} AND instr(p.state, ${media}) LIMIT 1`).pipe(
        Effect.map(Boolean),
      ),
    requireUnchanged: ({ release: { id }, revision }) => [
      guard("latest", sql`SELECT 'release ' || id FROM releases WHERE id = ${id} AND revision <> ${revision}`),
    ],
    requireAtMost: (id, size) => [
      guard("latest", sql`SELECT 'release ' || ${id} WHERE ${sizeOf(sql`${id}`)} > ${size}`),
    ],
  })
})

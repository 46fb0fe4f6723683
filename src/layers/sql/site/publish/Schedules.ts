import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import { Schedules, schedulesListed } from "../../../../services/site/publish/Schedules.ts"
import { storeLayer } from "../../Database.ts"
import { entityOf, type EntityRow } from "../Entities.ts"
import { lostAccess } from "../LostAccess.ts"
import { inDocument } from "../StatePaths.ts"
import { within } from "../TokenLimits.ts"

interface ListedRow {
  readonly id: string
  readonly title: string
  readonly at: number
  readonly held: number
  readonly set_by: string
  readonly count: number
}

export const layer = storeLayer(Schedules, ({ sql, all }) => {
  // A schedule without `by` was set by release 0.1.0, so history says who, or else was imported with its document.
  const setBy = sql`coalesce(e.state ->> ${inDocument("schedule.by")}, (
    SELECT actor FROM entity_versions v CROSS JOIN commits ON no = commit_no
    WHERE v.type = 'document' AND v.id = d.id AND action = 'schedule' AND v.state ->> ${inDocument("schedule.at")} = d.scheduled_at
    ORDER BY commit_no DESC LIMIT 1), d.owner)`

  const schedules = (documentId?: string): Fragment => sql`(
    SELECT d.id, d.title, d.owner, d.collection, d.scheduled_at AS at, e.version, e.state, e.state ->> ${inDocument("schedule.held")} AS held,
      ${setBy} AS set_by, e.state ->> ${inDocument("schedule.token")} AS set_with
    FROM documents d ${sql.literal(documentId === undefined ? "INDEXED BY documents_by_schedule" : "")}
    CROSS JOIN entities e ON e.type = 'document' AND e.id = d.id
    WHERE d.scheduled_at IS NOT NULL AND ${documentId === undefined ? sql`true` : sql`d.id = ${documentId}`}) s`

  const unauthorized = lostAccess(sql, { by: sql`s.set_by`, token: sql`s.set_with`, owner: sql`s.owner` }, "publish")

  return Schedules.of({
    list: ({ by, held }, collections) =>
      all(sql<ListedRow>`
        SELECT id, title, at, held, set_by, count(*) OVER () AS count FROM ${schedules()}
        WHERE ${by === undefined ? sql`true` : sql`${by} IN (set_by, set_with)`}
          AND ${held === undefined ? sql`true` : sql`held = ${Number(held)}`} AND ${within(sql, sql`collection`, collections)}
        ORDER BY at, id LIMIT ${schedulesListed}`).pipe(
        Effect.map((rows) => ({
          count: rows[0]?.count ?? 0,
          schedules: rows.map(({ id, title, at, held, set_by }) => ({
            id,
            title,
            at,
            held: Boolean(held),
            by: set_by,
          })),
        })),
      ),
    toHold: ({ documentId, dueBy }, limit) =>
      all(sql<EntityRow & { set_by: string }>`
        SELECT id, version, state, set_by FROM ${schedules(documentId)}
        WHERE NOT held AND (at <= ${dueBy ?? null} OR ${unauthorized}) LIMIT ${limit}`).pipe(
        Effect.map((rows) => rows.map((row) => ({ ...entityOf("document", row), by: row.set_by }))),
      ),
  })
})

import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import { type Scheduled, Schedules, schedulesListed } from "../../../../services/site/publish/Schedules.ts"
import { storeLayer } from "../../Database.ts"
import { entityOf, type EntityRow } from "../Entities.ts"
import { lostAccess } from "../LostAccess.ts"
import { inDocument, inRelease } from "../StatePaths.ts"
import { within } from "../TokenLimits.ts"

interface ListedRow {
  readonly type: Scheduled["type"]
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

  // A release has no owner here, since its schedule lists all that it needs.
  const schedules = (id?: string): Fragment => sql`(
    SELECT e.type, d.id, d.title, d.owner, d.collection, d.scheduled_at AS at, e.version, e.state,
      e.state ->> ${inDocument("schedule.held")} AS held, ${setBy} AS set_by,
      e.state ->> ${inDocument("schedule.token")} AS set_with, '' AS needs
    FROM documents d ${sql.literal(id === undefined ? "INDEXED BY documents_by_schedule" : "")}
    CROSS JOIN entities e ON e.type = 'document' AND e.id = d.id
    WHERE d.scheduled_at IS NOT NULL AND ${id === undefined ? sql`true` : sql`d.id = ${id}`}
    UNION ALL SELECT e.type, r.id, e.state ->> ${inRelease("name")}, NULL, NULL, r.scheduled_at, e.version, e.state,
      e.state ->> ${inRelease("schedule.held")}, e.state ->> ${inRelease("schedule.by")},
      e.state ->> ${inRelease("schedule.token")}, e.state ->> ${inRelease("schedule.needs")}
    FROM releases r CROSS JOIN entities e ON e.type = 'release' AND e.id = r.id
    WHERE r.scheduled_at IS NOT NULL AND ${id === undefined ? sql`true` : sql`r.id = ${id}`}) s`

  const made = { by: sql`s.set_by`, token: sql`s.set_with`, owner: sql`s.owner` }
  const unauthorized = sql.or([
    lostAccess(sql, made, "publish"),
    ...(["others", "organize", "configure"] as const).map(
      (permission) => sql`instr(s.needs, ${permission}) AND ${lostAccess(sql, made, permission)}`,
    ),
  ])

  return Schedules.of({
    list: ({ by, held }, collections) =>
      all(sql<ListedRow>`
        SELECT type, id, title, at, held, set_by, count(*) OVER () AS count FROM ${schedules()}
        WHERE ${by === undefined ? sql`true` : sql`${by} IN (set_by, set_with)`}
          AND ${held === undefined ? sql`true` : sql`held = ${Number(held)}`} AND ${within(sql, sql`collection`, collections)}
        ORDER BY at, id LIMIT ${schedulesListed}`).pipe(
        Effect.map((rows) => ({
          count: rows[0]?.count ?? 0,
          schedules: rows.map(({ type, id, title, at, held, set_by }) => ({
            type,
            id,
            title,
            at,
            held: Boolean(held),
            by: set_by,
          })),
        })),
      ),
    toTakeDown: (time, limit) =>
      all(sql<EntityRow>`
        SELECT e.id, e.version, e.state FROM documents d CROSS JOIN entities e ON e.type = 'document' AND e.id = d.id
        WHERE d.takedown_at <= ${time} LIMIT ${limit}`).pipe(
        Effect.map((rows) => rows.map((row) => entityOf("document", row))),
      ),
    toHold: ({ id, dueBy }, limit) =>
      all(sql<EntityRow & Pick<ListedRow, "type" | "set_by">>`
        SELECT type, id, version, state, set_by FROM ${schedules(id)}
        WHERE NOT held AND (at <= ${dueBy ?? null} OR ${unauthorized}) LIMIT ${limit}`).pipe(
        Effect.map((rows) => rows.map((row) => ({ ...entityOf(row.type, row), by: row.set_by }))),
      ),
  })
})

import * as Clock from "effect/Clock"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Fragment } from "effect/sql/Statement"
import { Keeper } from "../../../../services/platform/Keeper.ts"
import { ScheduledRuns } from "../../../../services/site/publish/ScheduledRuns.ts"
import {
  ReleaseSchedule,
  type Schedule,
  ScheduledPublish,
  UnpublishDocument,
} from "../../../../services/site/publish/Workflows.ts"
import { Database } from "../../Database.ts"
import { jsonRows } from "../../JsonRows.ts"
import { unfinished } from "../../RunRows.ts"
import { inDocument, inRelease } from "../StatePaths.ts"

const make = Effect.gen(function* () {
  const { sql, all, first, read } = yield* Database
  const random = yield* SecureRandom
  const keeper = yield* Keeper

  const hasRun = (subject: string, at: string, workflow = ScheduledPublish.name): Fragment => sql`EXISTS (
    SELECT 1 FROM runs r INDEXED BY runs_by_subject WHERE r.subject = ${sql.literal(subject)}
      AND r.workflow = ${workflow} AND ${sql.literal(unfinished)} AND r.params ->> 'at' = ${sql.literal(at)})`

  const notHeld = sql`documents d INDEXED BY documents_by_schedule
    CROSS JOIN entities e ON e.type = 'document' AND e.id = d.id WHERE NOT e.state ->> ${inDocument("schedule.held")}`

  const releasesNotHeld = sql`releases s CROSS JOIN entities e ON e.type = 'release' AND e.id = s.id
    WHERE NOT e.state ->> ${inRelease("schedule.held")}`

  const isOpen = sql`(SELECT closed FROM site_state) IS NULL`

  return ScheduledRuns.of({
    prepare: Effect.fnUntraced(function* (schedules, { actor, id: parent = null }) {
      const now = yield* Clock.currentTimeMillis
      const rows = yield* Effect.forEach(schedules, ({ documentId, at }) =>
        Effect.map(random.uuidV7(), (id) => ({ id, params: { documentId, at } })),
      )
      return {
        write: jsonRows(rows).map(
          (json) => sql`
            INSERT INTO runs (id, workflow, params, actor, token, subject, created_at, changed_at, due_at)
            SELECT value ->> 'id', ${ScheduledPublish.name}, value -> 'params', ${actor},
              (SELECT token FROM runs WHERE id = ${parent}), value ->> '$.params.documentId', ${now}, ${now}, ${now}
            FROM json_each(${json}) WHERE NOT ${hasRun("value ->> '$.params.documentId'", "value ->> '$.params.at'")}
            ON CONFLICT (id) DO NOTHING`,
        ),
        // The keeper starts them, at a pace that the engine accepts.
        start: rows.length === 0 ? Effect.void : Effect.ignore(keeper.wake("runs")),
      }
    }),
    list: ({ at, documentId }, limit, runId) =>
      all(sql<Schedule>`
        SELECT d.id AS documentId, d.scheduled_at AS at FROM ${notHeld}
          AND d.scheduled_at >= ${at} AND (d.scheduled_at, d.id) > (${at}, ${documentId})
          AND ${runId === undefined ? sql`true` : sql`(SELECT run_id FROM commits WHERE no = d.version) = ${runId}`}
        ORDER BY d.scheduled_at, d.id LIMIT ${limit}`),
    unattended: (now, soon, limit) =>
      read([
        sql<Schedule>`
          SELECT d.id AS documentId, d.scheduled_at AS at FROM ${notHeld} AND d.scheduled_at <= ${now}
            AND NOT ${hasRun("d.id", "d.scheduled_at")} AND ${isOpen} LIMIT ${limit}`,
        sql<ReleaseSchedule>`
          SELECT s.id AS releaseId, s.scheduled_at AS at FROM ${releasesNotHeld} AND s.scheduled_at <= ${soon}
            AND NOT ${hasRun("s.id", "s.scheduled_at")} AND ${isOpen} LIMIT ${limit}`,
        sql<Schedule>`
          SELECT d.id AS documentId, d.takedown_at AS at FROM documents d WHERE d.takedown_at <= ${soon}
            AND NOT ${hasRun("d.id", "d.takedown_at", UnpublishDocument.name)} AND ${isOpen} LIMIT ${limit}`,
      ]).pipe(Effect.map(([documents, releases, takedowns]) => ({ documents, releases, takedowns }))),
    overdue: (time) =>
      first(sql<{ title: string; at: number }>`
        SELECT d.title, d.scheduled_at AS at FROM ${notHeld} AND d.scheduled_at <= ${time}
          AND (SELECT at FROM commits WHERE no = d.version) <= ${time}
        UNION ALL SELECT e.state ->> ${inRelease("name")}, s.scheduled_at FROM ${releasesNotHeld}
          AND s.scheduled_at <= ${time} AND (SELECT at FROM commits WHERE no = e.version) <= ${time}
        ORDER BY at LIMIT 1`),
  })
})

export const layer: Layer.Layer<ScheduledRuns, never, Database | SecureRandom | Keeper> = Layer.effect(
  ScheduledRuns,
  make,
)

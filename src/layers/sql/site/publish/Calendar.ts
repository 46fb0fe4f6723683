import { storeLayer } from "../../Database.ts"
import { inDocument, inRelease } from "../StatePaths.ts"
import { Calendar, CalendarEntry } from "../../../../services/site/publish/Calendar.ts"

export const layer = storeLayer(Calendar, ({ sql, all }) => {
  const status = sql`iif(e.state ->> ${inDocument("schedule.held")}, 'held', 'planned')`
  const reason = sql`e.state ->> ${inDocument("schedule.reason")}`
  const releases = sql`releases r CROSS JOIN entities e ON e.type = 'release' AND e.id = r.id`
  const name = sql`e.state ->> ${inRelease("name")}`
  return Calendar.of({
    between: ({ to = Number.MAX_SAFE_INTEGER, ...span }, limit) => {
      const { from = Number.MIN_SAFE_INTEGER } = span
      return all(sql<CalendarEntry>`
        SELECT 'document' AS type, d.id, d.title, d.scheduled_at AS at, 'publish' AS action, ${status} AS status,
          ${reason} AS reason
        FROM documents d CROSS JOIN entities e ON e.type = 'document' AND e.id = d.id
        WHERE d.scheduled_at >= ${from} AND d.scheduled_at < ${to}
        UNION ALL SELECT 'document', id, title, takedown_at, 'unpublish', 'planned', NULL FROM documents
        WHERE takedown_at >= ${from} AND takedown_at < ${to}
        UNION ALL SELECT 'release', r.id, ${name}, r.scheduled_at, 'publish', ${status}, ${reason} FROM ${releases}
        WHERE r.scheduled_at >= ${from} AND r.scheduled_at < ${to}
        UNION ALL SELECT 'release', r.id, ${name}, r.published_at, 'publish', 'done', NULL FROM ${releases}
        WHERE r.published_at >= ${span.from ?? null} AND r.published_at < ${to}
        ORDER BY at LIMIT ${limit}`)
    },
  })
})

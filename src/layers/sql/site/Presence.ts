import * as Effect from "effect/Effect"
import { lapsesAfterMs, Presence, renewedAfterMs, type Sighting } from "../../../services/site/Presence.ts"
import { storeLayer } from "../Database.ts"
import { inDocument } from "./StatePaths.ts"

type Row = Omit<Sighting, "others"> & { readonly others: string }

export const layer = storeLayer(Presence, ({ sql, all, read }) => ({
  checkIn: (documentId, actor, now) =>
    read([
      sql`DELETE FROM presence WHERE seen_at <= ${now - lapsesAfterMs}`,
      sql`INSERT INTO presence (document_id, actor, seen_at)
          SELECT id, ${actor}, ${now} FROM entities WHERE type = 'document' AND id = ${documentId}
          ON CONFLICT DO UPDATE SET seen_at = excluded.seen_at WHERE seen_at <= ${now - renewedAfterMs}`,
      sql<Row>`
        SELECT d.version, c.version AS collectionVersion,
          (SELECT json_group_array(actor) FROM presence WHERE document_id = d.id AND actor <> ${actor}) AS others
        FROM entities d CROSS JOIN entities c ON c.type = 'collection' AND c.id = d.state ->> ${inDocument("collection")}
        WHERE d.type = 'document' AND d.id = ${documentId}`,
    ]).pipe(Effect.map(([, , [row]]) => row && { ...row, others: JSON.parse(row.others) })),
  leave: (documentId, actor) =>
    Effect.asVoid(all(sql`DELETE FROM presence WHERE document_id = ${documentId} AND actor = ${actor}`)),
}))

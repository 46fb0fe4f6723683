import { storeLayer } from "../Database.ts"
import { inDocument } from "./StatePaths.ts"
import { idsOf } from "./People.ts"
import { Reviews } from "../../../services/site/Reviews.ts"
import { entityOf, type EntityRow } from "./Entities.ts"
import * as Effect from "effect/Effect"

/** A migration, a publish or a rewind also changes a draft, but whoever asks for one has not written it. */
const writing = ["create", "save", "autosave", "revert", "import"]

export const layer = storeLayer(Reviews, ({ sql, all }) => ({
  // If prune has removed the last edit, the document's owner stands in for its writer.
  writtenBy: (person, versions) =>
    all(sql<{ id: string }>`
      SELECT d.id FROM json_each(${JSON.stringify(versions.map(({ id, version }) => [id, version]))}) wanted
      CROSS JOIN documents d ON d.id = wanted.value ->> 0
      WHERE coalesce((
        SELECT actor FROM entity_versions v CROSS JOIN commits ON no = v.commit_no
        WHERE v.type = 'document' AND v.id = d.id AND v.commit_no <= wanted.value ->> 1 AND action IN ${sql.in(writing)}
          AND v.state ->> ${inDocument("draft")} IS NOT (
            SELECT state ->> ${inDocument("draft")} FROM entity_versions
            WHERE type = v.type AND id = v.id AND commit_no < v.commit_no ORDER BY commit_no DESC LIMIT 1)
        ORDER BY v.commit_no DESC LIMIT 1), d.owner) IN ${idsOf(sql, person)}`).pipe(
      Effect.map((rows) => new Set(rows.map(({ id }) => id))),
    ),
  notes: (id, limit) =>
    all(sql<EntityRow>`
      SELECT id, version, state FROM entities WHERE type = 'note' AND id > ${`${id}/`} AND id < ${`${id}0`}
      ORDER BY id DESC LIMIT ${limit}`).pipe(Effect.map((rows) => rows.map((row) => entityOf("note", row)))),
}))

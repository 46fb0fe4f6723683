import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { MediaLibrary } from "../../../services/site/MediaLibrary.ts"
import { Database } from "../Database.ts"
import { holdsWords } from "../Words.ts"
import { entityOf, type EntityRow } from "./Entities.ts"

export const layer: Layer.Layer<MediaLibrary, never, Database> = Layer.effect(
  MediaLibrary,
  Effect.map(Database, ({ sql, all }) =>
    MediaLibrary.of({
      list: ({ trashed = false, type = "", search = "", after = "~", limit }) =>
        all(sql<EntityRow>`
          SELECT id, version, state FROM entities WHERE ${sql.and([
            sql`type = 'media' AND id < ${after}`,
            trashed ? sql`state ->> 'deletedAt' IS NOT NULL` : sql`state ->> 'deletedAt' IS NULL`,
            sql`instr(state ->> 'contentType', ${type}) = 1`,
            ...holdsWords(sql, sql`(state ->> 'name') || ' ' || (state ->> 'alt')`, search),
          ])} ORDER BY id DESC LIMIT ${limit}`).pipe(Effect.map((rows) => rows.map((row) => entityOf("media", row)))),
    }),
  ),
)

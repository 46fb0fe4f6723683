import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { Contents } from "../../../services/site/Contents.ts"
import { Database } from "../Database.ts"
import { contentOf, type ContentRow } from "./ContentRows.ts"

export const layer: Layer.Layer<Contents, never, Database | Blobs> = Layer.effect(
  Contents,
  Effect.gen(function* () {
    const { sql, all } = yield* Database
    const blobs = yield* Blobs

    const getSome: Contents["Service"]["getSome"] = (ids, maxBytes) =>
      all(sql<ContentRow | { id: null }>`
        SELECT c.* FROM (
          SELECT wanted.key, wanted.value, sum(coalesce(size, 0)) OVER (ORDER BY wanted.key) AS bytes
          FROM json_each(${JSON.stringify(ids)}) wanted LEFT JOIN contents c ON c.id = wanted.value
        ) LEFT JOIN contents c ON c.id = value
        WHERE key = 0 OR bytes <= ${maxBytes} ORDER BY key`).pipe(
        Effect.flatMap((rows) =>
          Effect.forEach(rows, (row) => (row.id === null ? Effect.undefined : contentOf(blobs, row)), {
            concurrency: 4,
          }),
        ),
      )

    return Contents.of({ getSome, get: (id) => Effect.map(getSome([id], 0), ([content]) => content) })
  }),
)

import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type LockHolder, Locks } from "../../services/platform/Locks.ts"
import { CurrentRun } from "../../services/platform/Steps.ts"
import { Database } from "./Database.ts"

export const layer: Layer.Layer<Locks, never, Database> = Layer.effect(
  Locks,
  Effect.map(Database, (db) => {
    const { sql } = db
    const held = sql`FROM locks CROSS JOIN runs ON runs.id = locks.run_id`
    const holder = sql<LockHolder>`SELECT run_id AS runId, workflow ${held}`
    return Locks.of({
      acquire: CurrentRun.use((run) =>
        db
          .guardedWrite([sql`INSERT INTO locks VALUES ('site', ${run.id}) ON CONFLICT DO NOTHING`, holder])
          .pipe(Effect.map((results) => results.at(-1)?.[0] as LockHolder)),
      ),
      release: CurrentRun.use((run) => db.guardedWrite([sql`DELETE FROM locks WHERE run_id = ${run.id}`])),
      holder: db.first(holder),
      notHeldBy: (...definitions) => [
        db.guard("lock", sql`SELECT workflow ${held} WHERE workflow IN ${sql.in(definitions.map(({ name }) => name))}`),
      ],
    })
  }),
)

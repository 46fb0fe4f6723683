import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Turns } from "../../../services/site/WritePause.ts"
import { Database } from "../Database.ts"

export const layer: Layer.Layer<Turns, never, Database> = Layer.effect(
  Turns,
  Effect.map(Database, ({ sql }) =>
    Turns.of({
      take: (runId, until) => [sql`INSERT OR REPLACE INTO commit_turns VALUES (${runId}, ${until})`],
      end: [sql`DELETE FROM commit_turns`],
    }),
  ),
)

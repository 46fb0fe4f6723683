import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { WritePause } from "../../../services/site/WritePause.ts"
import { Database } from "../Database.ts"

export const layer: Layer.Layer<WritePause, never, Database> = Layer.effect(
  WritePause,
  Effect.map(Database, ({ sql }) =>
    WritePause.of({
      begin: (runId, until) => [sql`INSERT OR REPLACE INTO commit_turns VALUES (${runId}, ${until})`],
      end: [sql`DELETE FROM commit_turns`],
    }),
  ),
)

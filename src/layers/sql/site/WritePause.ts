import { WritePause } from "../../../services/site/WritePause.ts"
import { storeLayer } from "../Database.ts"

// `commit_turns` is the stored name of the table of pauses.
export const layer = storeLayer(WritePause, ({ sql }) => ({
  begin: (runId, until) => [sql`INSERT OR REPLACE INTO commit_turns VALUES (${runId}, ${until})`],
  end: [sql`DELETE FROM commit_turns`],
}))

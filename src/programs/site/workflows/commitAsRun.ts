import * as Effect from "effect/Effect"
import type { Write } from "../../../services/platform/Batch.ts"
import { CurrentRun } from "../../../services/platform/Steps.ts"
import { type Commit, Commits } from "../../../services/site/Commits.ts"

/** The commit names the run, so that one rewind can undo all that the run did. Without changes, nothing is written. */
export const commitAsRun = Effect.fnUntraced(function* (
  commit: Omit<Commit, "actor" | "runId">,
  ...alongside: ReadonlyArray<Write>
) {
  if (commit.changes.length === 0) return undefined
  const { id: runId, actor } = yield* CurrentRun
  return yield* (yield* Commits).commit({ ...commit, actor, runId }, ...alongside)
})

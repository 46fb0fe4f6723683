import * as Effect from "effect/Effect"
import type { Write } from "../../../../../services/platform/Batch.ts"
import { CurrentRun } from "../../../../../services/platform/Steps.ts"
import { type Commit, Commits } from "../../../../../services/site/Commits.ts"
import { importAction } from "../../../../../services/site/Imports.ts"

/** The commit names the run, so that one rewind can take the whole import back. */
export const commitImport = Effect.fnUntraced(function* (
  commit: Pick<Commit, "changes" | "contents" | "assumes">,
  ...alongside: ReadonlyArray<Write>
) {
  if (commit.changes.length === 0) return undefined
  const { id: runId, actor } = yield* CurrentRun
  return yield* (yield* Commits).commit({ ...commit, actor, action: importAction, runId }, ...alongside)
})

import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { counted } from "../../../lib/platform/Counted.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Pruned, Swept } from "../../../services/site/backup/Pruning.ts"
import { siteClient } from "./client.ts"
import { waitForRun } from "./waitForRun.ts"

const awaiting = (count: number, what: string): string =>
  count === 0 ? "" : `\n${counted(count, `more ${what}`)} can go after the next backup: pawl site backup`

const runPrune = Effect.fnUntraced(function* () {
  const result = yield* waitForRun((yield* (yield* siteClient).restore.prune()).runId, Pruned)
  const removed = `Removed ${counted(result.versions, "version")}, ${counted(result.contents, "content")} and ${counted(result.files, "file")}.`
  yield* (yield* Output).result(result, removed + awaiting(result.awaitingBackup, "version"))
})

const runSweep = Effect.fnUntraced(function* () {
  const result = yield* waitForRun((yield* (yield* siteClient).restore.sweep()).runId, Swept)
  const removed = `Erased ${counted(result.erased, "file")} from the trash, and removed the history of ${result.forgotten}.`
  yield* (yield* Output).result(result, removed + awaiting(result.awaitingBackup, "file"))
})

export const prune = Command.make("prune", {}, runPrune).pipe(
  Command.withDescription("Remove history beyond the caps now, as each night does"),
)

export const sweep = Command.make("sweep", {}, runSweep).pipe(
  Command.withDescription("Empty the media trash of what has been there long enough, as each night does"),
)

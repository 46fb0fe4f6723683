import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { step } from "../../../../services/platform/Steps.ts"
import { Backup, BegunBackup, ExportBackup } from "../../../../services/site/backup/Backups.ts"
import { inChunks } from "../../../platform/inChunks.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { expireBackups, finishBackup, verifyArchive, writeArchive } from "./archive.ts"
import { beginBackup, dumpTables } from "./dump.ts"
import { listFiles, listPages } from "./inventory.ts"

/** The steps of a backup, for a run that holds the lock. */
export const makeBackup = Effect.gen(function* () {
  const backup = yield* step("pick the commit", beginBackup, { result: BegunBackup })
  const tables = yield* inChunks("dump the tables", dumpTables(backup))
  const files = yield* inChunks("list the files", listFiles(backup, tables.pieces))
  yield* inChunks("list the pages", listPages(backup, files.pieces))
  const size = yield* step("write the archive", writeArchive(backup), { result: Schema.Int, timeout: "29 minutes" })
  yield* inChunks("verify the archive", verifyArchive(backup, size))
  return yield* step("remove the pieces", finishBackup(backup.id), { result: Backup })
})

export const exportBackup = implementWorkflow(
  ExportBackup,
  Effect.fn("exportBackup")(function* ({ nightly }) {
    yield* takeLock({ yieldTo: nightly ? ["ImportContent"] : [] })
    const backup = yield* makeBackup
    yield* step("expire old backups", expireBackups)
    return backup
  }),
  { daily: { atHourUtc: 3, params: { nightly: true } } },
)

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { archiveKey, scratchKey } from "../../../../lib/site/backup/Files.ts"
import { Batch } from "../../../../services/platform/Batch.ts"
import { Blobs } from "../../../../services/platform/Blobs.ts"
import { step } from "../../../../services/platform/Steps.ts"
import { Backup, Backups, BegunBackup, ExportBackup } from "../../../../services/site/backup/Backups.ts"
import { readSettings } from "../../../../services/site/Entities.ts"
import { takeLock } from "../../../platform/lock.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { deleteFolder } from "../../backup/bucket.ts"
import { verifyArchive, writeArchive } from "./archive.ts"
import { beginBackup, dumpTables } from "./dump.ts"
import { listFiles, listPages } from "./inventory.ts"

const finishBackup = Effect.fnUntraced(function* (id: string) {
  yield* deleteFolder(scratchKey(id, ""))
  return (yield* (yield* Backups).get(id)) ?? (yield* Effect.die(new Error(`The backup ${id} is gone.`)))
})

/** The steps of a backup, for a run that holds the lock. */
export const makeBackup = Effect.gen(function* () {
  const backup = yield* step("pick the commit", beginBackup, { result: BegunBackup })
  const tables = yield* dumpTables(backup)
  const files = yield* listFiles(backup, tables.pieces)
  yield* listPages(backup, files.pieces)
  const size = yield* step("write the archive", writeArchive(backup), { result: Schema.Int, timeout: "29 minutes" })
  yield* verifyArchive(backup, size)
  return yield* step("remove the pieces", finishBackup(backup.id), { result: Backup })
})

/** A row goes last, so an archive is never in the bucket without one. Prune removes the files that they alone named. */
const expireBackups = Effect.gen(function* () {
  const backups = yield* Backups
  const batch = yield* Batch
  const ids = yield* backups.expired((yield* readSettings).backupsKept)
  if (ids.length === 0) return
  yield* batch.write(backups.withdraw(ids))
  yield* (yield* Blobs).delete(ids.map(archiveKey))
  yield* batch.write(backups.forget(ids))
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

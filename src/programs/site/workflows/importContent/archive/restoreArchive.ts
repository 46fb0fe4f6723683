/** ImportContent's kind `archive`. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { scratchKey, uploadFolder } from "../../../../../lib/site/backup/Files.ts"
import { BadArchive } from "../../../../../lib/site/backup/Manifest.ts"
import { identityTables, pagedTables } from "../../../../../lib/site/backup/Tables.ts"
import { Batch } from "../../../../../services/platform/Batch.ts"
import { BadRequest, Conflict, NotFound } from "../../../../../services/platform/Refusals.ts"
import { CurrentRun, step } from "../../../../../services/platform/Steps.ts"
import {
  ArchiveEntries,
  type ArchiveSource,
  type Restored,
  type RestoreParams,
} from "../../../../../services/site/backup/Restores.ts"
import { takeLock } from "../../../../platform/lock.ts"
import { deleteFolder } from "../../../backup/bucket.ts"
import { openSource, PartSizes, partSizesOf } from "../../../backup/uploads.ts"
import { notifyRestored } from "../../../packages/events.ts"
import { holdBroughtBack } from "../../../publish/holdSchedules.ts"
import { indexQueued } from "../../../search/indexing.ts"
import { checkFiles, checkManifest, Summary, unpack } from "./check.ts"
import { copyFiles, insertTables } from "./load.ts"
import { closeAndClear, deriveTables, openSite, requireAsConfirmed, requireEmpty, restartSchedules } from "./rebuild.ts"

/** What can be refused at once: by the request, and again by the run once it has the lock. */
export const admitRestore = Effect.fnUntraced(function* ({ source, replace, seen }: RestoreParams) {
  yield* replace ? requireAsConfirmed(seen) : requireEmpty
  return yield* partSizesOf(source)
})

const tidyUp = Effect.fnUntraced(function* (source: ArchiveSource) {
  const run = yield* CurrentRun
  yield* (yield* Batch).write((yield* ArchiveEntries).forget(run.id))
  yield* deleteFolder(scratchKey(run.id, ""))
  if ("upload" in source) yield* deleteFolder(uploadFolder(source.upload))
})

export const restoreArchive = Effect.fn("restoreArchive")(function* (params: RestoreParams) {
  yield* takeLock()
  const sizes = yield* step("find the archive", admitRestore(params), {
    result: PartSizes,
    errors: Schema.Union([Conflict, NotFound, BadRequest]),
  })
  const archive = openSource(params.source, sizes)
  const { filesFrom } = yield* unpack(archive)
  const summary = yield* step("check the manifest", checkManifest, { result: Summary, errors: BadArchive })
  yield* checkFiles(summary)

  if (filesFrom !== null) yield* copyFiles(archive, filesFrom)
  const previous = yield* closeAndClear(params)
  yield* insertTables("insert the content", pagedTables, summary.rows)
  yield* deriveTables(summary.versions)
  yield* indexQueued
  yield* restartSchedules
  yield* insertTables("add the people", identityTables)
  // Any that is overdue may have been cancelled after the backup, or published and then withdrawn.
  const held = yield* holdBroughtBack({ overdue: true })
  yield* step("open the site", openSite)
  yield* notifyRestored("restore")
  yield* step("tidy up", tidyUp(params.source))

  const { backup, documents, files, missingFiles } = summary
  return {
    kind: "archive",
    backup,
    documents,
    files,
    missingFiles,
    previous,
    ...(held > 0 && { held }),
  } satisfies Restored
})

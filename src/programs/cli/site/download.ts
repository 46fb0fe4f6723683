import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import { filesFolder } from "../../../lib/site/backup/Manifest.ts"
import { type ArchiveBytes, readSegment } from "../../../lib/site/backup/Segments.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Progress } from "../../../services/cli/Progress.ts"
import type { Backup } from "../../../services/site/backup/Backups.ts"
import { siteClient } from "./client.ts"
import { isTransient } from "./waitForRun.ts"

const partRetries = Schedule.exponential("500 millis").pipe(Schedule.upTo({ times: 6 }))

const sizeOf = (path: string) => FileSystem.use((fs) => Effect.map(fs.stat(path), ({ size }) => Number(size)))

/** Inflates all of it, which checks each member's CRC. */
const countFiles = Effect.fnUntraced(function* (path: string) {
  const fs = yield* FileSystem
  const archive: ArchiveBytes = {
    size: yield* sizeOf(path),
    read: (offset, length) => Stream.orDie(fs.stream(path, { offset, bytesToRead: length, chunkSize: 2 ** 20 })),
  }
  let files = 0
  for (let offset = 0; offset < archive.size;) {
    const { result, end } = yield* readSegment(archive, offset, (entries) =>
      Stream.runCount(Stream.filter(entries, ({ header }) => header.path.startsWith(filesFolder))),
    )
    ;[files, offset] = [files + result, end]
  }
  return files
})

/** Fetches each part again until it arrives whole. Gives the file's size. */
export const download = Effect.fnUntraced(function* (backup: Backup, path: string) {
  const fs = yield* FileSystem
  const client = yield* siteClient
  const bar = yield* (yield* Progress).bar
  let [size, storedBytes] = [0, 0]
  for (let part = 1; part <= backup.parts; part++) {
    yield* bar.update({ label: "download", done: size, total: backup.size + backup.fileBytes })
    yield* fs
      .truncate(path, size)
      .pipe(
        Effect.andThen(client.backups.download({ params: { id: backup.id }, query: { part } })),
        Effect.flatMap(Stream.run(fs.sink(path, { flag: "a" }))),
        Effect.retry({ schedule: partRetries, while: isTransient }),
      )
    const before = size
    size = yield* sizeOf(path)
    if (part === 1 || part === backup.parts) storedBytes += size - before
  }
  if (storedBytes !== backup.size || (yield* countFiles(path)) !== backup.files) {
    return yield* new CommandFailed({
      message: `The download of ${backup.id} is incomplete. The site's log may say why.`,
    })
  }
  yield* Effect.flatMap(fs.open(path, { flag: "a" }), ({ sync }) => sync)
  return size
}, Effect.scoped)

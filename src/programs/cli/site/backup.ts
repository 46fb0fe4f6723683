import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { counted } from "../../../lib/platform/Counted.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Backup } from "../../../services/site/backup/Backups.ts"
import { optionalFlag } from "../flags.ts"
import { partialFile } from "../partialFile.ts"
import { siteClient } from "./client.ts"
import { download } from "./download.ts"
import { waitForRun } from "./waitForRun.ts"

const encoded = Schema.encodeSync(Backup)

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`

const makeOrFind = Effect.fnUntraced(function* (id: string | undefined) {
  const { backups } = yield* siteClient
  if (id === undefined) return yield* waitForRun((yield* backups.start()).runId, Backup)
  if (id !== "latest") return yield* backups.get({ params: { id } })
  return (yield* backups.list()).backups[0] ?? (yield* new CommandFailed({ message: "The site has no backup yet." }))
})

export const backup = Command.make(
  "backup",
  {
    out: optionalFlag(Flag.String("out"), "Download the archive, with its media, to this file"),
    id: optionalFlag(Flag.String("id"), 'Make none: use this backup, or "latest"'),
  },
  Effect.fnUntraced(function* ({ out, id }) {
    const output = yield* Output
    const target = Option.isSome(out) ? { file: out.value, partial: yield* partialFile(out.value) } : undefined
    const made = yield* makeOrFind(Option.getOrUndefined(id))
    for (const key of made.missingFiles) yield* output.note(`${key} is not in the bucket, so the backup lacks it.`)
    const summary = `Backup ${made.id} holds ${counted(made.documents, "document")} and ${counted(made.files, "file")}.`
    if (target === undefined) return yield* output.result(encoded(made), summary)

    const bytes = yield* download(made, target.partial)
    yield* (yield* FileSystem).rename(target.partial, target.file)
    yield* (yield* siteClient).backups.copied({ params: { id: made.id } })
    yield* output.result(
      { ...encoded(made), file: target.file, bytes },
      `${summary}\nWrote ${target.file} (${megabytes(bytes)}).`,
    )
  }, Effect.scoped),
).pipe(Command.withDescription("Make a verified backup, and download it with --out"))

const showBackups = Effect.fnUntraced(function* () {
  const output = yield* Output
  const backups = (yield* (yield* siteClient).backups.list()).backups.map((backup) => encoded(backup))
  const rows = backups.map(({ id, documents, files, size, fileBytes, copiedAt }) => [
    id,
    String(documents),
    String(files),
    megabytes(size + fileBytes),
    copiedAt ?? "never",
  ])
  const headings = ["Backup", "Documents", "Files", "Size with files", "Downloaded"]
  yield* output.result({ backups }, rows.length === 0 ? "No backups yet." : output.table(headings, rows))
})

export const backups = Command.make("backups", {}, showBackups).pipe(
  Command.withDescription("List the backups that are kept"),
)

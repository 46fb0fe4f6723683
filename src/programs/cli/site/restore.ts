import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { counted } from "../../../lib/platform/Counted.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Endpoints } from "../../../services/cli/Endpoints.ts"
import { Output } from "../../../services/cli/Output.ts"
import { BackupId } from "../../../services/site/backup/Backups.ts"
import { Cleared, siteNotEmpty, Restored } from "../../../services/site/backup/Restores.ts"
import { optionalFlag, switchFlag } from "../flags.ts"
import { afterPreview } from "./afterPreview.ts"
import { cleanFileName } from "../../../services/site/model/Media.ts"
import { siteClient } from "./client.ts"
import { noteHeldSchedules } from "./heldSchedules.ts"
import { upload } from "./upload.ts"
import { waitForRun } from "./waitForRun.ts"

/** Unless `yes`, asks first, and again if the site has changed by the time that it would be cleared. */
const confirmed = Effect.fnUntraced(function* <A, E, R>(
  verb: string,
  yes: boolean,
  carryOut: (confirmed: { readonly seen?: number }) => Effect.Effect<A, E, R>,
) {
  if (yes) return yield* carryOut({})
  const { url } = yield* (yield* Endpoints).find("site")
  const confirmation = yield* Confirmation
  return yield* afterPreview({
    preview: Effect.map((yield* siteClient).restore.target(), ({ empty: _, ...seen }) => seen),
    losses: ({ seen }) => seen,
    confirm: () => confirmation.confirm(`${verb} all content and history of ${url}? It is backed up first.`, { yes }),
    carryOut,
  })
})

const wayBack = (previous: string | null): string =>
  previous === null ? "" : `\nTo go back: pawl site restore --backup ${previous} --replace`

const uploadArchive = Effect.fnUntraced(function* (path: string) {
  const fs = yield* FileSystem
  const { type, size } = yield* fs.stat(path)
  if (type === "Directory") {
    return yield* new CommandFailed({
      message: `${path} is a folder. Pack it first: tar -czf site.tar.gz -C ${path} .`,
    })
  }
  if (type === "File" && Number(size) === 0) return yield* new CommandFailed({ message: `${path} is empty.` })
  return { upload: yield* upload(fs.stream(path, { chunkSize: 2 ** 20 }), Number(size)) }
})

export const restore = Command.make(
  "restore",
  {
    file: Argument.String("file").pipe(
      Argument.withDescription("An archive from `pawl site backup`"),
      Argument.optional,
    ),
    backup: optionalFlag(
      Flag.withSchema(Flag.String("backup"), BackupId),
      "In place of a file, one of `pawl site backups`",
    ),
    replace: switchFlag("replace", "Back up and clear a site that is not empty"),
    yes: yesFlag,
  },
  Effect.fnUntraced(function* ({ file, backup, replace, yes }) {
    if (Option.isSome(file) === Option.isSome(backup)) {
      return yield* new CommandFailed({ message: "Name either an archive's file or, with --backup, a backup's id." })
    }
    const output = yield* Output
    const api = (yield* siteClient).restore
    if (!replace && !(yield* api.target()).empty) return yield* siteNotEmpty()

    // A file goes up once, after the first yes.
    const uploaded = yield* Effect.cached(
      Effect.gen(function* () {
        return Option.isSome(file) ? yield* uploadArchive(file.value) : { backup: Option.getOrThrow(backup) }
      }),
    )
    const carryOut = Effect.fnUntraced(function* (seen: { readonly seen?: number }) {
      const asked = { source: yield* uploaded, ...(Option.isSome(file) && { name: cleanFileName(file.value) }) }
      const { runId } = yield* replace
        ? api.replace({ payload: { ...asked, confirm: "replace", ...seen } })
        : api.restore({ payload: asked })
      return yield* waitForRun(runId, Restored)
    })
    const result = yield* confirmed("Replace", yes || !replace, carryOut)
    if (result.held) yield* noteHeldSchedules({})
    if (result.suspended) {
      yield* output.note(
        `The backup's people cannot sign in yet, as some may have left since it was made. Check them with \`pawl site people\`, then run \`pawl site people admit EMAIL…\`.`,
      )
    }
    for (const key of result.missingFiles) yield* output.note(`${key} was already missing when the backup was made.`)
    yield* output.result(
      result,
      `Restored ${counted(result.documents, "document")} and ${counted(result.files, "file")} from the backup ${result.backup}.${wayBack(result.previous)}`,
    )
  }),
).pipe(Command.withDescription("Restore a backup into an empty site, or with --replace over this one"))

export const clear = Command.make(
  "clear",
  { yes: yesFlag },
  Effect.fnUntraced(function* ({ yes }) {
    const api = (yield* siteClient).restore
    const result = yield* confirmed("Remove", yes, (seen) =>
      Effect.flatMap(api.clear({ payload: { confirm: "clear", ...seen } }), ({ runId }) => waitForRun(runId, Cleared)),
    )
    yield* (yield* Output).result(result, `The site is empty.${wayBack(result.previous)}`)
  }),
).pipe(Command.withDescription("Back the site up and empty it; people and tokens stay"))

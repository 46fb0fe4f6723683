import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Path from "effect/Path"
import * as Stream from "effect/Stream"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Progress } from "../../../services/cli/Progress.ts"
import type { ExportPage } from "../../../services/site/api/ImportsApi.ts"
import { siteClient } from "./client.ts"

const run = Effect.fnUntraced(function* ({ folder }: { readonly folder: string }) {
  const [fs, path] = [yield* FileSystem.FileSystem, yield* Path.Path]
  const client = yield* siteClient
  if ((yield* fs.exists(folder)) && (yield* fs.readDirectory(folder)).length > 0) {
    return yield* new CommandFailed({ message: `${folder} is not empty. Name a new folder.` })
  }
  const place = Effect.fnUntraced(function* (relative: string) {
    const target = path.resolve(folder, relative)
    if (!target.startsWith(path.resolve(folder) + path.sep)) {
      return yield* new CommandFailed({ message: `The site named a file outside the folder: ${relative}` })
    }
    yield* fs.makeDirectory(path.dirname(target), { recursive: true })
    return target
  })
  const writeText = (file: ExportPage["files"][number]) =>
    Effect.flatMap(place(file.path), (target) => fs.writeFileString(target, file.text, { flag: "wx" }))
  const writeMedia = Effect.fnUntraced(function* ({ id, path }: ExportPage["media"][number]) {
    yield* Stream.run(yield* client.media.file({ params: { id } }), fs.sink(yield* place(path)))
  })

  const bar = yield* (yield* Progress).bar
  const written = { folder, documents: 0, media: 0 }
  for (let query: { after?: string } | undefined = {}; query !== undefined;) {
    const page: ExportPage = yield* client.imports.export({ query })
    yield* Effect.forEach(page.files, writeText, { concurrency: 8 })
    yield* Effect.forEach(page.media, writeMedia, { concurrency: 4 })
    written.documents += page.files.filter((file) => file.path.endsWith(".md")).length
    written.media += page.media.length
    yield* bar.update({ label: "write files", done: written.documents + written.media })
    query = page.next === null ? undefined : { after: page.next }
  }
  return written
}, Effect.scoped)

export const exportCommand = Command.make(
  "export",
  { folder: Argument.String("folder").pipe(Argument.withDescription("A new or empty folder")) },
  Effect.fnUntraced(function* (options) {
    const written = yield* run(options)
    const text = `Wrote ${written.documents} documents and ${written.media} media files to ${written.folder}.`
    yield* (yield* Output).result(written, text)
  }),
).pipe(Command.withDescription("Write the site out as Markdown with front matter, and its media"))

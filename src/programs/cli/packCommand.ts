import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Tar from "effect/encoding/Tar"
import * as FileSystem from "effect/FileSystem"
import * as Path from "effect/Path"
import * as Stream from "effect/Stream"
import { Output } from "../../services/cli/Output.ts"
import { Project } from "../../services/cli/Project.ts"

/** The package as `npm pack` would make it: the build has left its compiled files in dist. */
const archiveOf = Effect.fnUntraced(function* (folder: string) {
  const fs = yield* FileSystem.FileSystem
  const { join } = yield* Path.Path
  const { packageRoot } = yield* Project
  const compiled = (yield* fs.readDirectory(join(packageRoot, "dist", folder))).toSorted()
  const files = [
    ...["package.json", "README.md", "LICENSE"].map((name) => [name, `${folder}/${name}`] as const),
    ...compiled.map((name) => [`dist/${name}`, `dist/${folder}/${name}`] as const),
  ]
  const entries = yield* Effect.forEach(files, ([name, source]) =>
    Effect.map(fs.readFile(join(packageRoot, source)), (bytes) => Tar.file(`package/${name}`, bytes)),
  )
  const tar = yield* Stream.toReadableStreamEffect(
    Stream.pipeThroughChannel(Stream.fromIterable(entries), Tar.encode()),
  )
  return yield* Effect.promise(() => new Response(tar.pipeThrough(new CompressionStream("gzip"))).bytes())
})

/** The command that writes the package in this folder, which is in no registry. */
export const packCommand = (folder: "fence" | "client") =>
  Command.make(
    folder,
    {
      out: Flag.String("out").pipe(
        Flag.withMetavar("FILE"),
        Flag.withDescription(`Where to write it (pawl-${folder}.tgz by default)`),
        Flag.withDefault(`pawl-${folder}.tgz`),
      ),
    },
    Effect.fnUntraced(function* ({ out }) {
      const fs = yield* FileSystem.FileSystem
      const path = yield* Path.Path
      const file = path.resolve(out)
      yield* fs.makeDirectory(path.dirname(file), { recursive: true })
      yield* fs.writeFile(file, yield* archiveOf(folder))
      const advice = `Commit it with your app, and there run: npm install ./${path.basename(file)}`
      yield* (yield* Output).result({ file }, `Wrote ${out}. ${advice}`)
    }),
  ).pipe(Command.withDescription(`Write the package pawl-${folder}, for an app to install`))

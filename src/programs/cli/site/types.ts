import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import * as Path from "effect/Path"
import { typeDeclarations } from "../../../lib/cli/TypeDeclarations.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Project } from "../../../services/cli/Project.ts"
import { optionalFlag } from "../flags.ts"
import { siteClient } from "./client.ts"

export const types = Command.make(
  "types",
  {
    out: optionalFlag(
      Flag.String("out").pipe(Flag.withMetavar("FILE")),
      "Where to write them (standard output by default)",
    ),
  },
  Effect.fnUntraced(function* ({ out }) {
    const [fs, path, output] = [yield* FileSystem.FileSystem, yield* Path.Path, yield* Output]
    const { collections } = yield* (yield* siteClient).collections.list()
    const shapes = yield* fs.readFileString(path.join((yield* Project).packageRoot, "client/src/content.ts"))
    const source = typeDeclarations(collections, shapes)
    if (Option.isNone(out)) return yield* output.result({ source }, source)
    const file = path.resolve(out.value)
    yield* fs.makeDirectory(path.dirname(file), { recursive: true })
    yield* fs.writeFileString(file, source)
    yield* output.result({ file }, `Wrote ${out.value}.`)
  }),
).pipe(Command.withDescription("Write TypeScript types for the collections, for a front end"))

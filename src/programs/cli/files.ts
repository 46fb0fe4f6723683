import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Schema from "effect/Schema"
import { CommandFailed } from "../../services/cli/CommandFailed.ts"
import { readJobsFile } from "../../lib/cron/ReadJobsFile.ts"

export const loadJobsFile = Effect.fnUntraced(function* (file: string) {
  const text = yield* (yield* FileSystem.FileSystem).readFileString(file)
  return { text, ...(yield* Effect.fromResult(readJobsFile(text, file))) }
})

/** A JSON file that only its owner can read, and that a crash cannot leave half written. */
export const privateFile = <A>(file: string, schema: Schema.Codec<A, unknown>, whenAbsent: NoInfer<A>) => ({
  read: Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    if (!(yield* fs.exists(file))) return whenAbsent
    return yield* Schema.decodeEffect(Schema.fromJsonString(schema))(yield* fs.readFileString(file)).pipe(
      Effect.mapError(({ message }) => new CommandFailed({ message: `${file} cannot be read: ${message}` })),
    )
  }),
  write: Effect.fnUntraced(function* (value: A) {
    const fs = yield* FileSystem.FileSystem
    yield* fs.writeFileString(`${file}.partial`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 })
    yield* fs.rename(`${file}.partial`, file)
  }),
})

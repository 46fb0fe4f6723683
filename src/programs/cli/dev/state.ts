/** What `pawl dev` remembers between starts, beside the Workers' own data. */
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Path from "effect/Path"
import * as Schema from "effect/Schema"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"

const DevState = Schema.Struct({
  version: Schema.Literal(1),
  /** The generated ones, by the name of their setting. */
  tokens: Schema.Record(Schema.String, Schema.String),
  ports: Schema.Array(Schema.Int),
  /** Whether a start has got as far as seeding the site, or leaving it empty. */
  started: Schema.Boolean,
})
export type DevState = typeof DevState.Type

const Stored = Schema.fromJsonString(DevState)

export const stateFileName = "state.json"

export const readState = Effect.fnUntraced(function* (directory: string) {
  const fs = yield* FileSystem.FileSystem
  const file = (yield* Path.Path).join(directory, stateFileName)
  const fresh: DevState = { version: 1, tokens: {}, ports: [], started: false }
  if (!(yield* fs.exists(file))) return fresh
  return yield* Schema.decodeEffect(Stored)(yield* fs.readFileString(file)).pipe(
    Effect.mapError(({ message }) => new CommandFailed({ message: `${file} cannot be read: ${message}` })),
  )
})

export const writeState = Effect.fnUntraced(function* (directory: string, state: DevState) {
  const fs = yield* FileSystem.FileSystem
  const file = (yield* Path.Path).join(directory, stateFileName)
  yield* fs.writeFileString(`${file}.partial`, JSON.stringify(state, null, 2), { mode: 0o600 })
  yield* fs.rename(`${file}.partial`, file)
})

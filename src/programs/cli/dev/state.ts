/** What `pawl dev` remembers between starts, beside the Workers' own data. */
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Path from "effect/Path"
import * as Schema from "effect/Schema"
import { LocalRuntime } from "../../../services/cli/LocalRuntime.ts"
import { privateFile } from "../files.ts"

const DevState = Schema.Struct({
  version: Schema.Literal(1),
  /** The generated ones, by the name of their setting. */
  tokens: Schema.Record(Schema.String, Schema.String),
  ports: Schema.Array(Schema.Int),
  /** Whether a start has got as far as seeding the site, or leaving it empty. */
  started: Schema.Boolean,
})

/** Takes the folder for this process alone. */
export const claimState = Effect.fnUntraced(function* (directory: string) {
  yield* (yield* FileSystem.FileSystem).makeDirectory(directory, { recursive: true })
  yield* (yield* LocalRuntime).claim(directory)
  const file = (yield* Path.Path).join(directory, "state.json")
  return privateFile(file, DevState, { version: 1, tokens: {}, ports: [], started: false })
})

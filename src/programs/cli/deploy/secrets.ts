import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Path from "effect/Path"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { Project } from "../../../services/cli/Project.ts"
import { withTokens } from "../../../services/cli/Tokens.ts"
import type { WorkerConfig } from "../../../services/cli/Wrangler.ts"
import { privateFile } from "../files.ts"

const Tokens = Schema.Record(Schema.String, Schema.String)

/**
 * Generates the named tokens. Cloudflare never shows a secret again, so they are on disk before they go up, and a
 * deploy that fails half way sends the same ones next time.
 */
export const prepareSecrets = Effect.fnUntraced(function* (config: WorkerConfig, missing: ReadonlyArray<string>) {
  const path = yield* Path.Path
  const keptIn = path.join(yield* (yield* Project).privateFolder, `${config.name}.secrets.json`)
  const file = privateFile(keptIn, Tokens, {})
  const kept = yield* withTokens(yield* file.read, missing)
  if (missing.length === 0) return { kept, keptIn, flags: [] }
  yield* file.write(kept)

  const upload = path.join(yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped(), "secrets.json")
  yield* privateFile(upload, Tokens, {}).write(Record.filter(kept, (_, name) => missing.includes(name)))
  return { kept, keptIn, flags: ["--secrets-file", upload] }
})

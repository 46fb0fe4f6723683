import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { CommandFailed } from "../../services/cli/CommandFailed.ts"

/** A place for the download beside `path`, so that a copy which is there is replaced only by a whole one. */
export const partialFile = Effect.fnUntraced(function* (path: string) {
  const fs = yield* FileSystem
  const info = yield* Effect.option(fs.stat(path))
  if (Option.exists(info, ({ type }) => type !== "File")) {
    return yield* new CommandFailed({ message: `${path} is not a file. Name one.` })
  }
  const partial = `${path}.partial`
  yield* Effect.acquireRelease(fs.writeFile(partial, new Uint8Array(), { mode: 0o600 }), () =>
    Effect.ignore(fs.remove(partial, { force: true })),
  )
  return partial
})

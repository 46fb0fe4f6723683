import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import type { PlatformError } from "effect/PlatformError"
import { tooLarge } from "../../../lib/site/packages/Archive.ts"
import { isClutter } from "../../../lib/site/sources/FileNames.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import type { PackageRefused } from "../../../services/site/packages/InstallPackage.ts"
import { packageLimits, signaturePath } from "../../../services/site/packages/PackageFiles.ts"

const isLeftOut = (path: string): boolean => isClutter(path) || path === signaturePath || /\.tgz$|~$/.test(path)

/** A folder's files, without hidden ones, node_modules and earlier packages. */
export const readFolder = Effect.fnUntraced(function* (folder: string) {
  const fs = yield* FileSystem
  const root = yield* fs.realPath(folder)
  const files = new Map<string, Uint8Array>()
  let bytes = 0
  const walk = Effect.fnUntraced(function* (
    under: string,
  ): Effect.fn.Return<void, CommandFailed | PackageRefused | PlatformError> {
    for (const name of yield* fs.readDirectory(`${root}/${under}`)) {
      const [path, file] = [under + name, `${root}/${under}${name}`]
      if (isLeftOut(path)) continue
      // It could lead to anything on this machine, which would then be published.
      if (yield* Effect.isSuccess(fs.readLink(file))) {
        return yield* new CommandFailed({ message: `${path} is a link. Put a copy in its place.` })
      }
      const { type, size } = yield* fs.stat(file)
      if (type === "Directory") yield* walk(`${path}/`)
      else if ((bytes += Number(size)) > packageLimits.bytes) return yield* tooLarge()
      else if (type === "File") files.set(path, yield* fs.readFile(file))
    }
  })
  yield* walk("")
  return files
})

export const readPackageFile = Effect.fnUntraced(function* (file: string) {
  const fs = yield* FileSystem
  const { type, size } = yield* fs.stat(file)
  if (type === "Directory") {
    return yield* new CommandFailed({ message: `${file} is a folder. Pack it first: pawl package pack ${file}` })
  }
  return yield* Number(size) > packageLimits.bytes ? tooLarge() : fs.readFile(file)
})

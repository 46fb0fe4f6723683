/** From a source to a package in memory. Nothing here writes. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { bounded, refuse, tooLarge } from "../../../../lib/site/packages/Archive.ts"
import type { PackageSource } from "../../../../services/site/packages/InstallPackage.ts"
import { PackageFiles, packageLimits } from "../../../../services/site/packages/PackageFiles.ts"
import { openSource, partSizesOf } from "../../backup/uploads.ts"
import { candidateOf, readPackage } from "../../packages/readPackage.ts"
import { download, NotFetched } from "../importContent/source/download.ts"

const downloadSeconds = 60

const downloaded = (url: string) =>
  download(url, { secureOnly: true }).pipe(
    Effect.flatMap((bytes) => Stream.mkUint8Array(bounded(bytes))),
    Effect.scoped,
    Effect.timeoutOrElse({
      duration: `${downloadSeconds} seconds`,
      orElse: () => new NotFetched({ message: `It took more than ${downloadSeconds} seconds.`, retryable: false }),
    }),
    Effect.catchTag("NotFetched", ({ message: cause, retryable }) => {
      const message = `The package could not be downloaded. ${cause}`
      return Effect.fail(retryable ? new NotFetched({ message, retryable }) : refuse(message))
    }),
  )

const uploaded = Effect.fnUntraced(function* (upload: string) {
  const sizes = yield* Effect.catchTag(partSizesOf({ upload }), ["NotFound", "BadRequest"], ({ message }) =>
    refuse(message),
  )
  const { size, read } = yield* openSource({ upload }, sizes)
  return yield* size > packageLimits.bytes ? tooLarge() : Stream.mkUint8Array(read(0, size))
})

/** `NotFetched` only where asking again may help. */
export const fetchPackage = Effect.fn("fetchPackage")(function* (source: PackageSource) {
  if ("url" in source) return yield* readPackage(yield* downloaded(source.url))
  if ("upload" in source) return yield* readPackage(yield* uploaded(source.upload))
  const shipped = yield* (yield* PackageFiles).shipped
  const files = shipped.get(source.shipped)
  return yield* files
    ? candidateOf(files, null)
    : refuse(`No package "${source.shipped}" comes with Pawl. These do: ${[...shipped.keys()].join(", ")}.`)
})

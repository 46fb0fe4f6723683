/** Each package is one tarball in R2. Those used last are also kept, unpacked, in the isolate's memory. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { type Package, packagesFolder } from "../../../services/site/model/Package.ts"
import { type Files, PackageFiles, packageLimits } from "../../../services/site/packages/PackageFiles.ts"

// Imported lazily, so that a site without packages never loads these modules.
const archives = Effect.promise(() => import("../../../lib/site/packages/Archive.ts"))
const shipped = Effect.promise(async () => (await import("./Shipped.ts")).shipped)

const memoryBytes = 1.5 * packageLimits.bytes

export const layer: Layer.Layer<PackageFiles, never, Blobs> = Layer.effect(
  PackageFiles,
  Effect.map(Blobs, (blobs) => {
    const opened = new Map<string, Files>()
    let openedBytes = 0

    const fetch = Effect.fnUntraced(function* ({ archive, digest, manifest }: Package) {
      const { readArchive, digestOf, refuse } = yield* archives
      const blob = yield* blobs.get(packagesFolder + archive)
      const files = blob && (yield* readArchive(yield* blob.bytes))
      if (!blob || !files || digestOf(files) !== digest) {
        return yield* refuse(`The files of ${manifest.id} are missing or damaged. Install it again.`)
      }
      if ((openedBytes += blob.size) > memoryBytes) {
        opened.clear()
        openedBytes = blob.size
      }
      opened.set(digest, files)
      return files
    })

    return PackageFiles.of({
      shipped,
      put: Effect.fnUntraced(function* (archive, files) {
        yield* blobs.put(packagesFolder + archive, yield* (yield* archives).tarOf(files))
      }),
      open: (installed) =>
        Effect.suspend(() => {
          const files = opened.get(installed.digest)
          return files ? Effect.succeed(files) : fetch(installed)
        }),
    })
  }),
)

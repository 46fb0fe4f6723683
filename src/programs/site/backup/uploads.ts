/** Each part of an upload is a blob of its own, so a part can be sent again and no request has to complete it. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { archiveKey, uploadFolder, uploadPartKey } from "../../../lib/site/backup/Files.ts"
import type { ArchiveBytes } from "../../../lib/site/backup/Segments.ts"
import { Blobs } from "../../../services/platform/Blobs.ts"
import { BadRequest, missing, NotFound } from "../../../services/platform/Refusals.ts"
import type { ArchiveSource } from "../../../services/site/backup/Restores.ts"
import { joined, listAll } from "./bucket.ts"

export const PartSizes = Schema.Array(Schema.Int)

export const partSizesOf = Effect.fnUntraced(function* (source: ArchiveSource) {
  if ("backup" in source) {
    const archive = yield* (yield* Blobs).head(archiveKey(source.backup))
    return archive ? [archive.size] : yield* missing("backup", source.backup)
  }
  const parts = yield* Stream.runCollect(listAll(uploadFolder(source.upload)))
  if (parts.length === 0) {
    return yield* new NotFound({ message: "Nothing was sent to that upload. Uploads are kept for 7 days." })
  }
  const gap = parts.findIndex(({ key }, index) => key !== uploadPartKey(source.upload, index + 1))
  if (gap >= 0) return yield* new BadRequest({ message: `Part ${gap + 1} of the upload is missing.` })
  return parts.map(({ size }) => size)
})

export const openSource = (
  source: ArchiveSource,
  sizes: ReadonlyArray<number>,
): Effect.Effect<ArchiveBytes, never, Blobs> =>
  Blobs.useSync((blobs) =>
    joined(
      blobs,
      sizes.map((size, index) => ({
        key: "backup" in source ? archiveKey(source.backup) : uploadPartKey(source.upload, index + 1),
        size,
      })),
    ),
  )

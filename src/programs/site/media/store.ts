/** One file on its way into R2. It passes through a part at a time, and its location data never arrives. */
import * as Effect from "effect/Effect"
import { Blobs, type UploadedPart } from "../../../services/platform/Blobs.ts"
import { blobs as blobLimits } from "../../../services/platform/Limits.ts"
import { BadRequest, TooLarge } from "../../../services/platform/Refusals.ts"
import { ByteReader, type Chunks } from "../../../services/site/files/ByteReader.ts"
import { upright } from "../../../services/site/files/Exif.ts"
import { cleanerOf, contentTypeOf, dimensionsOf, typeHeadBytes } from "../../../services/site/files/FileTypes.ts"
import type { Entity } from "../../../services/site/model/Entity.ts"
import { newId } from "../../../services/site/model/Ids.ts"
import { limits } from "../../../services/site/model/Limits.ts"
import { cleanFileName, mediaKey } from "../../../services/site/model/Media.ts"

export interface NewMedia {
  readonly name: string
  readonly alt?: string
  readonly owner: string
  /** A stream may be of unknown length. The caller cancels one that is left unread by a failure. */
  readonly body: Uint8Array | AsyncIterable<Uint8Array>
  /** From `newId("media")`, for a step that may be repeated. It must always come with the same bytes. */
  readonly id?: string
}

export const fileTooLarge = (name: string): TooLarge =>
  new TooLarge({ message: `${name} is over the limit of ${limits.mediaBytes} bytes.` })

async function* bounded(name: string, body: NewMedia["body"]): Chunks {
  let size = 0
  for await (const chunk of body instanceof Uint8Array ? [body] : body) {
    size += chunk.length
    if (size > limits.mediaBytes) throw fileTooLarge(name)
    yield chunk
  }
}

const reading = <A>(name: string, read: () => Promise<A>): Effect.Effect<A, BadRequest | TooLarge> =>
  Effect.tryPromise({
    try: read,
    catch: (cause) =>
      cause instanceof TooLarge ? cause : new BadRequest({ message: `${name} is damaged, or did not arrive whole.` }),
  })

const partBytes = blobLimits.minPartBytes

/** Gives the blob's size. */
const putInParts = Effect.fnUntraced(function* <E>(key: string, first: Uint8Array, next: Effect.Effect<Uint8Array, E>) {
  const blobs = yield* Blobs
  if (first.length < partBytes) {
    // A file never changes, so a key that is busy already holds these bytes.
    yield* Effect.catchTag(blobs.put(key, first), "KeyBusy", () => Effect.void)
    return first.length
  }
  const upload = yield* blobs.startUpload(key)
  return yield* Effect.gen(function* () {
    const parts: Array<UploadedPart> = []
    let size = 0
    for (let part = first; part.length > 0; part = yield* next) {
      parts.push(yield* blobs.uploadPart(upload, parts.length + 1, part))
      size += part.length
    }
    yield* blobs.finishUpload(upload, parts)
    return size
  }).pipe(Effect.onError(() => Effect.ignore(blobs.abortUpload(upload))))
})

/** Gives the change for the caller to commit. Until then the blob is an orphan, which SweepMedia collects. */
export const storeMedia = Effect.fn("storeMedia")(function* ({ body, owner, alt = "", ...file }: NewMedia) {
  const name = cleanFileName(file.name)
  const input = new ByteReader(bounded(name, body))
  const head = yield* reading(name, () => input.ahead(typeHeadBytes))
  if (head.length === 0) return yield* new BadRequest({ message: `${name} is empty.` })

  const contentType = yield* reading(name, () => contentTypeOf(head.subarray(0, typeHeadBytes)))
  const clean = cleanerOf(contentType)
  if (clean === undefined) {
    const message = `${name} is ${contentType}, from which location data cannot be removed. Save it as JPEG or PNG.`
    return yield* new BadRequest({ message })
  }
  let orientation = upright
  const cleaned = new ByteReader(clean(input, (found) => (orientation = found)))
  const nextPart = reading(name, () => cleaned.take(partBytes))

  const id = file.id ?? (yield* newId("media"))
  const first = yield* nextPart
  const size = yield* putInParts(mediaKey(id), first, nextPart)
  const state = {
    name,
    contentType,
    size,
    ...dimensionsOf(contentType, first, orientation),
    alt,
    owner,
    deletedAt: null,
  }
  const change: Entity<"media"> = { type: "media", id, version: 0, state }
  return change
})

import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type BlobBody, type BlobInfo, Blobs, KeyBusy, type StoredBlob } from "../../services/platform/Blobs.ts"
import { blobs as limits } from "../../services/platform/Limits.ts"
import { StorageError } from "../../services/platform/StorageError.ts"

const storageError = (cause: unknown): StorageError => new StorageError({ store: "blobs", cause })

const call = <A>(request: () => Promise<A>): Effect.Effect<A, StorageError> =>
  Effect.tryPromise({ try: request, catch: storageError })

const tooManyWrites = "(10058)"

const toR2 = (body: BlobBody): string | Uint8Array | ReadableStream =>
  typeof body === "string" || body instanceof Uint8Array
    ? body
    : body.stream.pipeThrough(new FixedLengthStream(body.size))

const summary = (object: R2Object): Omit<BlobInfo, "metadata"> => ({
  key: object.key,
  size: object.size,
  uploadedAt: object.uploaded.getTime(),
})

const info = (object: R2Object): BlobInfo => ({ ...summary(object), metadata: object.customMetadata ?? {} })

const stored = (object: R2ObjectBody): StoredBlob => ({
  ...info(object),
  stream: object.body,
  bytes: call(() => object.bytes()),
  text: call(() => object.text()),
})

export const layer = (bucket: R2Bucket): Layer.Layer<Blobs> =>
  Layer.succeed(Blobs, {
    head: (key) => call(() => bucket.head(key).then((object) => (object ? info(object) : undefined))),
    get: (key, range) => call(() => bucket.get(key, { range }).then((object) => (object ? stored(object) : undefined))),
    put: (key, body, customMetadata) =>
      Effect.tryPromise({
        try: () => bucket.put(key, toR2(body), { customMetadata }),
        catch: (cause) => (String(cause).includes(tooManyWrites) ? new KeyBusy({ key }) : storageError(cause)),
      }),
    delete: (keys) =>
      Effect.forEach(Arr.chunksOf(keys, limits.maxKeysPerCall), (chunk) => call(() => bucket.delete(chunk)), {
        discard: true,
      }),
    list: (prefix, startAfter) =>
      call(async () => {
        let page = await bucket.list({ prefix, startAfter })
        // Callers go on from a page's last key, and an empty page has none.
        while (page.truncated && page.objects.length === 0) page = await bucket.list({ prefix, cursor: page.cursor })
        return { blobs: page.objects.map(summary), more: page.truncated }
      }),
    startUpload: (key, customMetadata) =>
      call(async () => ({ key, id: (await bucket.createMultipartUpload(key, { customMetadata })).uploadId })),
    uploadPart: ({ key, id }, partNumber, body) =>
      call(() => bucket.resumeMultipartUpload(key, id).uploadPart(partNumber, toR2(body))),
    finishUpload: ({ key, id }, parts) => call(() => bucket.resumeMultipartUpload(key, id).complete([...parts])),
    abortUpload: ({ key, id }) => call(() => bucket.resumeMultipartUpload(key, id).abort()),
  })

/** R2 in a Map, with the limits of the hosted service. Time is the Clock's: a key can be written again a second later. */
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Struct from "effect/Struct"
import { type BlobBody, type BlobInfo, Blobs, KeyBusy, type StoredBlob } from "../../services/platform/Blobs.ts"
import { blobs as limits } from "../../services/platform/Limits.ts"
import { StorageError } from "../../services/platform/StorageError.ts"
import * as Seam from "./Seam.ts"

interface Stored {
  readonly info: BlobInfo
  readonly bytes: Uint8Array
}

interface OpenUpload {
  readonly metadata: Record<string, string>
  readonly parts: Map<number, { readonly etag: string; readonly bytes: Uint8Array }>
}

// R2 may cut a page short. Always doing so finds the caller that takes a short page for the last.
const keysPerPage = 97
const streamChunkBytes = 64 * 1024

const storageError = (cause: unknown): StorageError => new StorageError({ store: "blobs", cause })

const inKeyOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b))

const checkName = (key: string, metadata: Record<string, string> = {}): void => {
  if (Buffer.byteLength(key) > limits.maxKeyBytes) throw new Error("The object name is not valid. (10020)")
  if (Buffer.byteLength(Object.entries(metadata).flat().join("")) > limits.maxMetadataBytes) {
    throw new Error("The metadata is too large. (10012)")
  }
}

const readBody = async (body: BlobBody): Promise<Uint8Array> => {
  if (typeof body === "string") return new TextEncoder().encode(body)
  if (body instanceof Uint8Array) return new Uint8Array(body)
  const bytes = await new Response(body.stream).bytes()
  if (bytes.length !== body.size) throw new Error(`The stream held ${bytes.length} bytes, not ${body.size}.`)
  return bytes
}

const open = (info: BlobInfo, bytes: Uint8Array): StoredBlob => {
  let offset = 0
  const stream = new ReadableStream<Uint8Array>({
    pull: (controller) =>
      offset < bytes.length
        ? controller.enqueue(bytes.slice(offset, (offset += streamChunkBytes)))
        : controller.close(),
  })
  return {
    ...info,
    stream,
    bytes: Effect.tryPromise({ try: () => new Response(stream).bytes(), catch: storageError }),
    text: Effect.tryPromise({ try: () => new Response(stream).text(), catch: storageError }),
  }
}

const joinParts = (parts: ReadonlyArray<Uint8Array>): Uint8Array => {
  const partBytes = parts[0]?.length ?? 0
  if (parts.length > 1 && partBytes < limits.minPartBytes) throw new Error("A part is too small. (10011)")
  if (parts.some(({ length }, index) => (index < parts.length - 1 ? length !== partBytes : length > partBytes))) {
    throw new Error("The parts differ in size. (10048)")
  }
  return new Uint8Array(Buffer.concat(parts))
}

const make = Effect.gen(function* () {
  const seam = yield* Seam.Seam
  const clock = yield* Clock.Clock
  const stored = new Map<string, Stored>()
  const uploads = new Map<string, OpenUpload>()
  let lastId = 0

  const call = <A>(operation: string, detail: string, perform: () => A | Promise<A>) =>
    Effect.tryPromise({ try: () => seam.through({ target: "blobs", operation, detail }, perform), catch: storageError })

  const store = (key: string, bytes: Uint8Array, metadata: Record<string, string>): void => {
    const uploadedAt = clock.currentTimeMillisUnsafe()
    stored.set(key, { bytes, info: { key, size: bytes.length, uploadedAt, metadata: { ...metadata } } })
  }

  const isBusy = (key: string): boolean =>
    clock.currentTimeMillisUnsafe() - (stored.get(key)?.info.uploadedAt ?? -Infinity) < limits.minWriteIntervalMs

  const find = (key: string): Stored | undefined => {
    checkName(key)
    return stored.get(key)
  }

  const openUpload = (id: string): OpenUpload => {
    const upload = uploads.get(id)
    if (upload === undefined) throw new Error("The multipart upload does not exist. (10024)")
    return upload
  }

  return Blobs.of({
    head: (key) => call("head", key, () => find(key)?.info),
    get: (key, range) =>
      call("get", key, () => {
        const blob = find(key)
        if (blob === undefined || range === undefined) return blob && open(blob.info, blob.bytes)
        const { offset, length = Infinity } = range
        if (offset < 0 || offset > blob.bytes.length || length <= 0) throw new Error("The range is not valid. (10039)")
        return open(blob.info, blob.bytes.subarray(offset, offset + length))
      }),
    put: (key, body, metadata = {}) =>
      call("put", key, async () => {
        checkName(key, metadata)
        const bytes = await readBody(body)
        if (isBusy(key)) return Effect.fail(new KeyBusy({ key }))
        store(key, bytes, metadata)
        return Effect.void
      }).pipe(Effect.flatten),
    delete: (keys) =>
      Effect.forEach(
        Arr.chunksOf(keys, limits.maxKeysPerCall),
        (chunk) => call("delete", chunk.join(" "), () => chunk.forEach((key) => find(key) && stored.delete(key))),
        { discard: true },
      ),
    list: (prefix, after = "") =>
      call("list", prefix, () => {
        const keys = [...stored.keys()].filter((key) => key.startsWith(prefix) && inKeyOrder(key, after) > 0)
        const page = keys.toSorted(inKeyOrder).slice(0, keysPerPage)
        return {
          blobs: page.map((key) => Struct.omit(stored.get(key)!.info, ["metadata"])),
          more: keys.length > page.length,
        }
      }),
    startUpload: (key, metadata = {}) =>
      call("startUpload", key, () => {
        checkName(key, metadata)
        const id = `upload-${++lastId}`
        uploads.set(id, { metadata, parts: new Map() })
        return { key, id }
      }),
    uploadPart: ({ key, id }, partNumber, body) =>
      call("uploadPart", key, async () => {
        if (partNumber < 1 || partNumber > limits.maxParts) throw new Error("The part number is out of range.")
        const etag = `part-${++lastId}`
        const bytes = await readBody(body)
        openUpload(id).parts.set(partNumber, { etag, bytes })
        return { partNumber, etag }
      }),
    finishUpload: ({ key, id }, parts) =>
      call("finishUpload", key, () => {
        const upload = openUpload(id)
        const bodies = parts
          .toSorted((a, b) => a.partNumber - b.partNumber)
          .map(({ partNumber, etag }) => {
            const part = upload.parts.get(partNumber)
            if (part?.etag !== etag) throw new Error("A part could not be found. (10025)")
            return part.bytes
          })
        if (isBusy(key)) throw new Error("Reduce your concurrent request rate for the same object. (10058)")
        store(key, joinParts(bodies), upload.metadata)
        uploads.delete(id)
      }),
    abortUpload: ({ key, id }) => call("abortUpload", key, () => void uploads.delete(id)),
  })
})

export const layer: Layer.Layer<Blobs | Seam.Seam> = Layer.provideMerge(Layer.effect(Blobs, make), Seam.layer)

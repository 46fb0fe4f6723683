/** From the bytes of an upload to text, or to the files of an archive. */
import * as Effect from "effect/Effect"
import * as Tar from "effect/encoding/Tar"
import * as Zip from "effect/encoding/Zip"
import * as Stream from "effect/Stream"
import { messageOf } from "../../../services/platform/ErrorMessage.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { gunzipStream } from "../files/Gunzip.ts"
import { isClutter } from "./FileNames.ts"
import { type Bytes, type Reading, SourceInvalid } from "./Items.ts"

export interface ArchivedFile {
  readonly path: string
  /** Can be read once, and only before the next file is asked for. */
  readonly bytes: Bytes
}

const failure =
  (what: string) =>
  (cause: unknown): SourceInvalid | StorageError =>
    cause instanceof StorageError || cause instanceof SourceInvalid
      ? cause
      : new SourceInvalid({ message: `${what}: ${messageOf(cause)}` })

/** A copy that is safe to keep: a substring holds its whole parent in memory. Wrapped, or a string is not copied. */
export const kept = <A>(value: A): A => structuredClone({ value }).value

export const notUtf8 = "is not UTF-8 text; save it as UTF-8"

/** Gives the text, piece by piece and then `undefined`, to a parser that returns what it has completed. */
export const parseText = <A>(
  bytes: Bytes,
  what: string,
  makeParser: () => (text: string | undefined) => Iterable<A>,
): Reading<A> =>
  Stream.suspend(() => {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false })
    const parse = makeParser()
    const feed = (chunk: Uint8Array) =>
      Effect.flatMap(
        Effect.try({
          try: () => decoder.decode(chunk, { stream: true }),
          catch: () => new SourceInvalid({ message: `${what} ${notUtf8}` }),
        }),
        complete,
      )
    const complete = (text: string | undefined) =>
      Effect.try({ try: () => parse(text), catch: failure(`${what} cannot be read`) })
    return bytes.pipe(
      Stream.mapEffect(feed),
      Stream.concat(Stream.fromEffect(complete(undefined))),
      Stream.flattenIterable,
    )
  })

export const gunzip = (bytes: Bytes): Bytes =>
  gunzipStream(bytes, failure("The compressed file is damaged or cut short"))

const damaged = failure("The archive is damaged or cut short")

export const archivedFiles = (bytes: Bytes, format: "tar" | "zip"): Reading<ArchivedFile> => {
  const entries: Stream.Stream<Tar.Entry<unknown> | Zip.Entry<unknown>, unknown> =
    format === "tar" ? Stream.pipeThroughChannel(bytes, Tar.decode()) : Stream.pipeThroughChannel(bytes, Zip.decode())
  return entries.pipe(
    Stream.mapError(damaged),
    Stream.filter(({ header }) => header.type === "File"),
    Stream.map(({ header, body }) => ({
      path: header.path
        .replaceAll("\\", "/")
        .replace(/^\.?\/+/, "")
        .normalize(),
      bytes: Stream.mapError(body, damaged),
    })),
    Stream.filter(({ path }) => !isClutter(path)),
  )
}

/** All of a small file. */
export const readWhole = (
  file: ArchivedFile,
  maxBytes: number,
): Effect.Effect<Uint8Array, SourceInvalid | StorageError> =>
  file.bytes.pipe(
    Stream.limitBytes(maxBytes, (): Bytes =>
      Stream.fail(new SourceInvalid({ message: `${file.path} is larger than ${maxBytes / 2 ** 20} MiB` })),
    ),
    Stream.mkUint8Array,
  )

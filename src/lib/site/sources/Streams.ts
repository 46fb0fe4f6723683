/** From the bytes of an upload to text, or to the files of an archive. */
import * as Effect from "effect/Effect"
import * as Tar from "effect/encoding/Tar"
import * as Zip from "effect/encoding/Zip"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { StorageError } from "../../../services/platform/StorageError.ts"
import { messageOf } from "../../platform/ErrorMessage.ts"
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

/** Undefined if it is not JSON. */
export const parseJson = (json: string): unknown => Result.getOrUndefined(Result.try((): unknown => JSON.parse(json)))

export const notUtf8 = "is not UTF-8 text; save it as UTF-8"

interface TextParser<A> {
  /** Gives the items that this piece completes. */
  write(piece: string): ReadonlyArray<A>
  /** What is wrong with the text as a whole, asked once it has ended. */
  problem(): string | undefined
}

const maxItemCharacters = 16 * 2 ** 20

/** Gives the text to a parser piece by piece. Errors call the text `what`, and one of its items `item`. */
export const parseText = <A>(bytes: Bytes, what: string, item: string, makeParser: () => TextParser<A>): Reading<A> =>
  Stream.suspend(() => {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false })
    const parser = makeParser()
    const refuse = (problem: string) => new SourceInvalid({ message: `${what} ${problem}` })
    let pending = 0
    const feed = Effect.fnUntraced(function* (chunk: Uint8Array) {
      const piece = yield* Effect.try({
        try: () => decoder.decode(chunk, { stream: true }),
        catch: () => refuse(notUtf8),
      })
      const items = yield* Effect.try({ try: () => parser.write(piece), catch: failure(`${what} cannot be read`) })
      pending = items.length > 0 ? 0 : pending + piece.length
      if (pending > maxItemCharacters)
        return yield* refuse(`holds ${item} of more than ${maxItemCharacters / 2 ** 20} MiB`)
      return items
    })
    const end = Stream.suspend(() => {
      const problem = parser.problem()
      return problem === undefined ? Stream.empty : Stream.fail(refuse(problem))
    })
    return bytes.pipe(Stream.mapEffect(feed), Stream.flattenIterable, Stream.concat(end))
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

/**
 * The `moov` box of an MP4 or QuickTime file lists its tracks, and where their samples lie (ISO/IEC 14496-12, 8.7).
 * Each maker has its own kind of track for positions (gpmd, camm, mebx, djmd, rtmd), and dashboard cameras put theirs
 * between the samples. So sound, pictures and subtitles are kept, and all else is blanked.
 */
import { boxAt, childrenOf, descendant, free } from "./Box.ts"
import { type ByteReader, type Chunks, tagAt, viewOf } from "./ByteReader.ts"
import { CannotClean, hasCoordinates, maxSubtitleBytes } from "./Location.ts"

const bodyOf = (box: Uint8Array): Uint8Array => box.subarray(boxAt(box).headBytes)

const tracksOf = (movie: Uint8Array): ReadonlyArray<Uint8Array> =>
  childrenOf(bodyOf(movie))
    .filter(([name]) => name === "trak")
    .map(([, body]) => body)
    .toArray()

const handlerOf = (track: Uint8Array): string => tagAt(descendant(track, "mdia", "hdlr") ?? new Uint8Array(), 8)

/** A timecode counts frames. A track without a handler has no samples that a reader could make sense of. */
const kindOf = (track: Uint8Array): "media" | "text" | "data" => {
  const handler = handlerOf(track)
  if (/^(?:vide|soun|auxv|pict|tmcd|)$/.test(handler)) return "media"
  return /^(?:text|sbtl|subt|clcp)$/.test(handler) ? "text" : "data"
}

/** The ids of the tracks whose samples are the titles of chapters. */
const chapterTracksOf = (movie: Uint8Array): ReadonlySet<number> =>
  new Set(
    tracksOf(movie).flatMap((track) => {
      const list = viewOf(descendant(track, "tref", "chap") ?? new Uint8Array())
      return Array.from({ length: list.byteLength / 4 }, (_, index) => list.getUint32(4 * index))
    }),
  )

const idOf = (track: Uint8Array): number => {
  const header = descendant(track, "tkhd")
  return header ? viewOf(header).getUint32(header[0] === 1 ? 20 : 12) : 0
}

export const hasOnlySoundAndPictures = (movie: Uint8Array): boolean =>
  tracksOf(movie).every((track) => kindOf(track) === "media")

const containers = /^(?:trak|mdia|minf|stbl|traf)$/
const annotations = /^(?:udta|meta|uuid|XMP_|free|skip)$/
const atTheTop = /^(?:mvhd|trak|mvex|iods|pssh|mfhd|traf)$/

/** A handler's name ends its box, and a video's sample description has 32 bytes for the name of its compressor. */
const blankNames = (track: Uint8Array): void => {
  const media = descendant(track, "mdia")
  for (const handler of [descendant(media, "hdlr"), descendant(media, "minf", "hdlr")]) handler?.fill(0, 24)
  const descriptions = handlerOf(track) === "vide" ? descendant(media, "minf", "stbl", "stsd") : undefined
  for (const [, description] of childrenOf(descriptions?.subarray(8) ?? new Uint8Array())) description.fill(0, 42, 74)
}

const freeMetadata = (parent: Uint8Array, isTop: boolean): void => {
  for (const [name, body, whole] of childrenOf(parent)) {
    if (isTop ? !atTheTop.test(name) : annotations.test(name)) free(whole)
    else if (name === "trak" && kindOf(body) === "data") free(whole)
    else if (containers.test(name)) {
      if (name === "trak") blankNames(body)
      freeMetadata(body, false)
    }
  }
}

/** A copy of a `moov` or `moof` box without tags, names and tracks of data. */
export const withoutMetadata = (box: Uint8Array): Uint8Array => {
  const copy = new Uint8Array(box)
  freeMetadata(bodyOf(copy), true)
  return copy
}

/** A run of samples that lie together. Its length is undefined where the tables do not give it in bytes. */
type Chunk = readonly [offset: number, length: number | undefined]

/** With `bySample`, each sample is given by itself. */
function* chunksOf(track: Uint8Array, bySample: boolean): Generator<Chunk> {
  const tables = descendant(track, "mdia", "minf", "stbl")
  const [narrow, wide, runs, sizes] = ["stco", "co64", "stsc", "stsz"].map((name) => {
    const table = descendant(tables, name)
    return table && viewOf(table)
  })
  const offsets = narrow ?? wide
  if (offsets === undefined || runs === undefined) return
  const constantSize = sizes?.getUint32(4)
  // QuickTime counts uncompressed sound in frames, and gives 1 as the size of each.
  const isInBytes = sizes !== undefined && (constantSize === 0 || handlerOf(track) !== "soun")
  for (let chunk = 0, run = 0, sample = 0; chunk < offsets.getUint32(4); chunk++) {
    if (run + 1 < runs.getUint32(4) && runs.getUint32(8 + 12 * (run + 1)) <= chunk + 1) run++
    let offset = narrow ? offsets.getUint32(8 + 4 * chunk) : Number(offsets.getBigUint64(8 + 8 * chunk))
    if (!isInBytes) {
      yield [offset, undefined]
      continue
    }
    const count = Math.min(runs.getUint32(12 + 12 * run), sizes.getUint32(8) - sample)
    const step = constantSize && !bySample ? count : 1
    let length = 0
    for (const last = sample + count; sample < last; sample += step) {
      length += step * (constantSize || sizes.getUint32(12 + 4 * sample))
      if (!bySample) continue
      yield [offset, length]
      ;[offset, length] = [offset + length, 0]
    }
    if (!bySample) yield [offset, length]
  }
}

/** What begins or ends at an offset. Sorted in this order, an end comes before a start at the same place. */
const marks = { mediaEnd: 0, other: 1, textStart: 2, mediaStart: 3, mediaUntilNext: 4 }
const markKinds = 8

/** Two for each chunk. Nine hours of video and sound, with a chunk of each for every frame, have about this many. */
const maxMarks = 4_000_000

/** Each is an offset and a kind in one number, so that millions take little memory and sort quickly. */
function* marksOf(movie: Uint8Array): Generator<number> {
  const chapterTracks = chapterTracksOf(movie)
  for (const track of tracksOf(movie)) {
    // A text sample of zeros is an empty title, so a chapter keeps its time.
    const kind = kindOf(track) === "text" && chapterTracks.has(idOf(track)) ? "data" : kindOf(track)
    for (const [offset, length] of chunksOf(track, kind === "text")) {
      if (kind === "media" && length === undefined) {
        yield offset * markKinds + marks.mediaUntilNext
      } else if (kind === "data" || length === undefined) {
        yield offset * markKinds + marks.other
      } else {
        yield offset * markKinds + (kind === "media" ? marks.mediaStart : marks.textStart)
        yield (offset + length) * markKinds + (kind === "media" ? marks.mediaEnd : marks.other)
      }
    }
  }
}

/** Copies the bodies of a file's `mdat` boxes, in order. */
export class Samples {
  readonly #marks: Float64Array
  /** The samples of a fragmented file are listed in each fragment, and not in `moov`. */
  readonly #keepsAll: boolean
  #next = 0
  /** Two tracks may share samples, so chunks can overlap. */
  #openChunks = 0
  #lastStart = marks.other

  constructor(movie: Uint8Array) {
    const isFragmented = descendant(bodyOf(movie), "mvex") !== undefined
    if (descendant(bodyOf(movie), "cmov")) throw new CannotClean("has a compressed index")
    if (isFragmented && !hasOnlySoundAndPictures(movie)) throw new CannotClean("has data or subtitles in fragments")
    const count = marksOf(movie)
      .take(maxMarks + 1)
      .reduce((sum) => sum + 1, 0)
    if (count > maxMarks) throw new CannotClean("has too long an index")
    const each = marksOf(movie)
    this.#marks = new Float64Array(count).map(() => each.next().value).sort()
    this.#keepsAll = isFragmented || count === 0
  }

  async *copy(input: ByteReader, end: number): Chunks {
    if (this.#keepsAll) return yield* input.copy(end - input.offset)
    while (input.offset < end && (await input.ahead(1)).length > 0) {
      const length = Math.min(end, this.#passMarksUpTo(input.offset)) - input.offset
      const isKept =
        this.#openChunks > 0 ||
        this.#lastStart === marks.mediaUntilNext ||
        (this.#lastStart === marks.textStart &&
          length <= maxSubtitleBytes &&
          !hasCoordinates((await input.ahead(length)).subarray(0, length)))
      yield* isKept ? input.copy(length) : input.overwrite(length)
    }
  }

  /** Gives the offset of the next mark. */
  #passMarksUpTo(offset: number): number {
    for (; this.#next < this.#marks.length; this.#next++) {
      const mark = this.#marks[this.#next]!
      const [at, kind] = [Math.floor(mark / markKinds), mark % markKinds]
      if (at > offset) return at
      this.#openChunks += Number(kind === marks.mediaStart) - Number(kind === marks.mediaEnd)
      if (kind !== marks.mediaEnd) this.#lastStart = kind
    }
    return Infinity
  }
}

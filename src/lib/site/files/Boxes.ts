/**
 * Copies of MP4, QuickTime, HEIC and AVIF files without the metadata and tracks that may hold a location. These formats
 * refer to their own parts by offset, so nothing can be left out: it is overwritten in place.
 */
import { concatUint8Arrays } from "uint8array-extras"
import { boxAt, childrenOf, free } from "./Box.ts"
import { type ByteReader, type Chunks, tagAt, viewOf } from "./ByteReader.ts"
import { exifWith, type Orient, upright } from "./Exif.ts"
import { CannotClean } from "./Location.ts"
import { hasOnlySoundAndPictures, Samples, withoutMetadata } from "./Movie.ts"

/** Where an Exif or XMP item lies in the file. */
interface Note {
  readonly offset: number
  readonly length: number
  readonly isExif: boolean
}

/** An index takes a few megabytes for each hour of video, and is held in memory. */
const maxIndexBytes = 24 * 1024 * 1024

/** Reads whole numbers of any width, one after another. */
const numbersIn = (bytes: Uint8Array): ((width: number) => number) => {
  const view = viewOf(bytes)
  let at = 0
  return (width) => Array.from({ length: width }, () => view.getUint8(at++)).reduce((sum, byte) => sum * 256 + byte, 0)
}

const itemTypes = (iinf: Uint8Array): ReadonlyMap<number, string> =>
  new Map(
    Array.from(childrenOf(iinf.subarray(iinf[0] === 0 ? 6 : 8)), ([, entry]) => {
      const idBytes = entry[0] === 3 ? 4 : 2
      return [numbersIn(entry.subarray(4))(idBytes), tagAt(entry, 6 + idBytes)]
    }),
  )

/** The layout of `iloc` is in ISO/IEC 14496-12, 8.11.3. `inlineOffset` is where the `idat` box's data starts. */
function* notesIn(iloc: Uint8Array, types: ReadonlyMap<number, string>, inlineOffset: number): Generator<Note> {
  const next = numbersIn(iloc)
  const [version, , widths, moreWidths] = [next(1), next(3), next(1), next(1)]
  const idBytes = version < 2 ? 2 : 4
  for (let items = next(idBytes); items > 0; items--) {
    const type = types.get(next(idBytes))
    const isInline = next(version > 0 ? 2 : 0) === 1
    next(2)
    const base = next(moreWidths >> 4) + (isInline ? inlineOffset : 0)
    const extents = next(2)
    if (extents > 1 && widths === 0) throw new RangeError("An item's pieces have no offsets")
    for (let extent = 0; extent < extents; extent++) {
      next(version > 0 ? moreWidths & 15 : 0)
      const [offset, length] = [base + next(widths >> 4), next(widths & 15) || Infinity]
      if (type === "Exif" || type === "mime") yield { offset, length, isExif: type === "Exif" && extent === 0 }
    }
  }
}

/** A still picture's `meta` box is the index of its items. It starts at `offset` in the file. */
const readIndex = (meta: Uint8Array, offset: number, orient: Orient): Array<Note> => {
  const none = new Uint8Array(8)
  const { iinf = none, iloc = none, idat = meta, iprp = none } = Object.fromEntries(childrenOf(meta.subarray(12)))
  const { ipco = none } = Object.fromEntries(childrenOf(iprp))
  const { irot } = Object.fromEntries(childrenOf(ipco))
  orient([upright, 8, 3, 6][(irot?.[0] ?? 0) & 3] ?? upright)
  const inlineOffset = offset + idat.byteOffset - meta.byteOffset
  return [...notesIn(iloc, itemTypes(iinf), inlineOffset)].sort((a, b) => a.offset - b.offset)
}

const emptyExifItem = concatUint8Arrays([new Uint8Array(4), exifWith(upright)])

/** Copies up to `end`, blanking the notes on the way and taking them off the list. */
async function* copyAround(input: ByteReader, end: number, notes: Array<Note>): Chunks {
  for (let note = notes[0]; note !== undefined && note.offset < end; notes.shift(), note = notes[0]) {
    if (note.offset < input.offset) throw new RangeError("A note lies before the index that names it")
    yield* input.copy(note.offset - input.offset)
    yield* input.overwrite(note.length, 0x20, note.isExif ? emptyExifItem : undefined)
  }
  yield* input.copy(end - input.offset)
}

/** The whole of the next box, without consuming it. */
const indexAhead = async (input: ByteReader, length: number): Promise<Uint8Array> => {
  const index = (await input.ahead(Math.min(length, maxIndexBytes + 1))).subarray(0, length)
  if (index.length > maxIndexBytes) throw new CannotClean("has too long an index")
  // A box may say that it lasts until the file's end, in place of giving a length.
  if (index.length < length && length !== Infinity) throw new RangeError("The index is cut short")
  return index
}

/** The name, head and whole length of each box at the top of the file. The caller takes the box. */
async function* topBoxes(input: ByteReader): AsyncGenerator<{ name: string; headBytes: number; length: number }> {
  while ((await input.ahead(16)).length >= 8) {
    const { name, headBytes, bodyBytes } = boxAt(await input.ahead(16))
    yield { name, headBytes, length: headBytes + bodyBytes }
  }
}

/** A plain copy, which also calls `found` with the `moov` box. */
export async function* findingMovie(input: ByteReader, found: (movie: Uint8Array) => void): Chunks {
  for await (const { name, length } of topBoxes(input)) {
    if (name === "moov") {
      found(await indexAhead(input, length))
      return yield* input.copy()
    }
    yield* input.copy(length)
  }
}

/** Whether the `moov` box, which says what the samples are, comes before them. Cameras mostly write it last. */
export const hasMovieFirst = (head: Uint8Array): boolean =>
  childrenOf(head).find(([name]) => name === "moov" || name === "mdat")?.[0] === "moov"

/** What a player needs besides `moov`, `moof` and `mdat`. Free space can hold an earlier index, with its tags. */
const structure = /^(?:ftyp|styp|sidx|ssix|mfra|pdin)$/

/** `lateMovie` is the file's `moov` box, if that comes after the samples. */
export async function* boxes(input: ByteReader, orient: Orient, lateMovie?: Uint8Array): Chunks {
  let notes: Array<Note> | undefined
  let samples = lateMovie && new Samples(lateMovie)
  for await (const { name, headBytes, length } of topBoxes(input)) {
    const end = input.offset + length
    if (name === "meta" && notes === undefined && tagAt(await input.ahead(32), 28) === "pict") {
      notes = readIndex(await indexAhead(input, length), input.offset, orient)
      yield* copyAround(input, end, notes)
    } else if (name === "moov" || name === "moof") {
      const index = await indexAhead(input, length)
      if (notes !== undefined && !hasOnlySoundAndPictures(index)) throw new CannotClean("has a track of data")
      if (name === "moov") samples ??= new Samples(index)
      yield withoutMetadata(await input.take(length))
    } else if (name === "mdat") {
      yield await input.take(headBytes)
      if (notes !== undefined) yield* copyAround(input, end, notes)
      else if (samples !== undefined) yield* samples.copy(input, end)
      else throw new RangeError("Nothing says what the samples are")
    } else if (structure.test(name)) {
      yield* input.copy(length)
    } else {
      yield free(Uint8Array.from(await input.take(headBytes)))
      yield* input.overwrite(length - headBytes)
    }
  }
}

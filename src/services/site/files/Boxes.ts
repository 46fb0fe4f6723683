/**
 * Copies of MP4, QuickTime, HEIC and AVIF files without their notes on where they were made. These formats point
 * into themselves by offset, so nothing is left out: it is blanked where it lies.
 */
import { concatUint8Arrays } from "uint8array-extras"
import { type ByteReader, bytesOf, type Chunks, tagAt, viewOf } from "./ByteReader.ts"
import { exifWith, type Orient, upright } from "./Exif.ts"

interface Box {
  readonly name: string
  readonly headBytes: number
  readonly bodyBytes: number
}

/** Where an Exif or XMP item lies in the file. */
interface Note {
  readonly offset: number
  readonly length: number
  readonly isExif: boolean
}

const maxIndexBytes = 8 * 1024 * 1024

/** Throws a RangeError, as a DataView does, on a file that is not what it says. */
const boxAt = (bytes: Uint8Array): Box => {
  const view = viewOf(bytes)
  const size = view.getUint32(0)
  const headBytes = size === 1 ? 16 : 8
  const bodyBytes = (size === 1 ? Number(view.getBigUint64(8)) : size || Infinity) - headBytes
  if (bodyBytes < 0) throw new RangeError("A box is shorter than its own head")
  return { name: tagAt(bytes, 4), headBytes, bodyBytes }
}

function* childrenOf(body: Uint8Array): Generator<readonly [string, Uint8Array]> {
  for (let rest = body; rest.length >= 8;) {
    const { name, headBytes, bodyBytes } = boxAt(rest)
    yield [name, rest.subarray(headBytes, headBytes + bodyBytes)]
    rest = rest.subarray(headBytes + bodyBytes)
  }
}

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
    if (extents > 1 && widths === 0) throw new RangeError("An item's pieces have no places")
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

const containers = /^(?:moov|trak)$/
const annotations = /^(?:udta|meta|uuid|XMP_|mpvd|sefd)$/

export async function* boxes(input: ByteReader, orient: Orient): Chunks {
  let isStill = false
  let notes: Array<Note> = []
  while ((await input.ahead(16)).length >= 8) {
    const { name, headBytes, bodyBytes } = boxAt(await input.ahead(16))
    const length = headBytes + bodyBytes
    if (name === "meta" && !isStill && length <= maxIndexBytes) {
      const meta = (await input.ahead(length)).subarray(0, length)
      isStill = tagAt(meta, 28) === "pict"
      if (isStill) {
        notes = readIndex(meta, input.offset, orient)
        yield* copyAround(input, input.offset + length, notes)
        continue
      }
    }
    if (containers.test(name)) yield await input.take(headBytes)
    else if (annotations.test(name)) {
      const head = Uint8Array.from(await input.take(headBytes))
      head.set(bytesOf("free"), 4)
      yield head
      yield* input.overwrite(bodyBytes)
    } else yield* copyAround(input, input.offset + length, notes)
  }
}

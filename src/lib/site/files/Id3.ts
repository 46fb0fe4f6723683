/**
 * Copies of MP3 and AAC files. Of an ID3v2 tag, what a player shows stays: titles and names, chapters, and the cover
 * without its own metadata. Frames that programs define for themselves go, and so do the tags at the file's end.
 */
import { concatUint8Arrays, indexOf } from "uint8array-extras"
import { ByteReader, bytesOf, type Chunks, tagAt } from "./ByteReader.ts"
import { CannotClean } from "./Location.ts"
import { jpeg, png } from "./Pictures.ts"

const headBytes = 10
const maxTagBytes = 16 * 1024 * 1024

/** Sizes have seven bits to a byte, except those of frames in version 3. */
const sizeIn = (bytes: Uint8Array, bits: number): number => bytes.reduce((sum, byte) => sum * 2 ** bits + byte, 0)
const sizeBytes = (size: number, bits: number): Array<number> =>
  [3, 2, 1, 0].map((place) => (size >> (place * bits)) & (2 ** bits - 1))

const pictureFormats = [
  { signature: Uint8Array.of(0xff, 0xd8, 0xff), clean: jpeg },
  { signature: Uint8Array.of(0x89, ...bytesOf("PNG")), clean: png },
]

const cleanCover = async (body: Uint8Array): Promise<Uint8Array | undefined> => {
  const [found] = pictureFormats
    .map(({ signature, clean }) => ({ clean, start: indexOf(body, signature) }))
    .filter(({ start }) => start !== -1)
    .sort((a, b) => a.start - b.start)
  if (found === undefined) return undefined
  const picture = found.clean(new ByteReader([body.subarray(found.start)]), () => {})
  return concatUint8Arrays([body.subarray(0, found.start), await new ByteReader(picture).take(Infinity)])
}

const cleanFrame = async (name: string, body: Uint8Array, bits: number): Promise<Uint8Array | undefined> => {
  if (name === "APIC") return cleanCover(body)
  if (name !== "CHAP") return /^(?:T(?!XXX)|W|CTOC|USLT)/.test(name) ? body : undefined
  // A chapter has an id, four times and offsets, and then frames of its own.
  const framesStart = body.indexOf(0) + 17
  return concatUint8Arrays([body.subarray(0, framesStart), await cleanFrames(body.subarray(framesStart), bits)])
}

const cleanFrames = async (frames: Uint8Array, bits: number): Promise<Uint8Array> => {
  const kept: Array<Uint8Array> = []
  for (let rest = frames; rest.length > headBytes && /^[A-Z\d]{4}$/.test(tagAt(rest, 0));) {
    const end = headBytes + sizeIn(rest.subarray(4, 8), bits)
    // A frame with flags in its last byte is compressed, encrypted or escaped.
    const body = rest[9] === 0 ? await cleanFrame(tagAt(rest, 0), rest.subarray(headBytes, end), bits) : undefined
    if (body) kept.push(Uint8Array.of(...rest.subarray(0, 4), ...sizeBytes(body.length, bits), 0, 0), body)
    rest = rest.subarray(end)
  }
  return concatUint8Arrays(kept)
}

/** Copies the ID3v2 tags that come next. One of version 2, or with flags, has another layout and is left out. */
export async function* id3Tags(input: ByteReader): Chunks {
  while (tagAt(await input.ahead(headBytes), 0, 3) === "ID3") {
    const head = await input.take(headBytes)
    const [version = 0, , flags = 0] = head.subarray(3)
    const hasFooter = (flags & 0x10) !== 0
    const size = sizeIn(head.subarray(6), 7) + (hasFooter ? headBytes : 0)
    if (size > maxTagBytes) throw new CannotClean("has tags of more than 16 MB")
    const tag = await input.take(size)
    if (version < 3 || flags !== 0) continue
    const frames = await cleanFrames(tag, version === 3 ? 8 : 7)
    // Some readers tell where the frames end by the padding.
    const padding = new Uint8Array(headBytes)
    yield* [Uint8Array.of(...head.subarray(0, 6), ...sizeBytes(frames.length + padding.length, 7)), frames, padding]
  }
}

const id3v1Bytes = 128
const apeFooterBytes = 32

/** The length of the ID3v1, APE or ID3v2 tag in which `bytes` end. */
const endTagLength = (bytes: Uint8Array): number => {
  const [id3v1, ape, id3v2] = [bytes.subarray(-id3v1Bytes), bytes.subarray(-apeFooterBytes), bytes.subarray(-headBytes)]
  if (tagAt(id3v2, 0, 3) === "3DI") return 2 * headBytes + sizeIn(id3v2.subarray(6), 7)
  if (tagAt(ape, 0, 8) === "APETAGEX") {
    const hasHeader = (ape[23] ?? 0) >= 0x80
    return sizeIn(ape.subarray(12, 16).toReversed(), 8) + (hasHeader ? apeFooterBytes : 0)
  }
  return tagAt(id3v1, 0, 3) === "TAG" ? id3v1Bytes : 0
}

const maxEndTagBytes = 2 * 1024 * 1024

/** Copies the rest of a file, up to the tags at its end. */
export async function* untilEndTags(input: ByteReader): Chunks {
  let rest = await input.ahead(2 * maxEndTagBytes)
  for (; rest.length >= 2 * maxEndTagBytes; rest = await input.ahead(2 * maxEndTagBytes)) {
    yield await input.take(rest.length - maxEndTagBytes)
  }
  for (let length = endTagLength(rest); length > 0; length = endTagLength(rest)) {
    if (length > rest.length) throw new CannotClean("has long tags at its end")
    rest = rest.subarray(0, -length)
  }
  yield rest
}

export async function* mpegAudio(input: ByteReader): Chunks {
  yield* id3Tags(input)
  yield* untilEndTags(input)
}

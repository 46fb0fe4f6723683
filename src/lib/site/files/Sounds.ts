/** Copies of WAV, AIFF, FLAC and Ogg files without their tags, in which recorders and phones write the location. */
import { type ByteReader, bytesOf, type Chunks, tagAt, viewOf } from "./ByteReader.ts"
import { id3Tags, untilEndTags } from "./Id3.ts"
import { CannotClean } from "./Location.ts"

const soundChunks = /^(?:fmt |fact|data|cue |smpl|COMM|SSND|FVER|MARK|INST|CHAN)$/

/** WAV and AIFF differ in byte order. The header gives the file's length, so chunks are overwritten in place. */
export async function* wavOrAiff(input: ByteReader): Chunks {
  yield* id3Tags(input)
  const start = await input.take(12)
  const littleEndian = tagAt(start, 0) === "RIFF"
  yield start
  for (let head = await input.take(8); head.length === 8; head = await input.take(8)) {
    const name = tagAt(head, 0)
    const length = 2 * Math.ceil(viewOf(head).getUint32(4, littleEndian) / 2)
    const isKept = soundChunks.test(name)
    yield isKept ? head : Uint8Array.of(...bytesOf("JUNK"), ...head.subarray(4))
    // A recorder that could not go back to write the sound's length leaves it at zero.
    yield* isKept ? input.copy(name === "data" && length === 0 ? Infinity : length) : input.overwrite(length)
  }
}

/** RFC 9639, 8.1: stream info, seek table and cue sheet. */
const flacBlocks = new Set([0, 3, 5])
const flacPadding = 1
const lastBlockFlag = 0x80

export async function* flac(input: ByteReader): Chunks {
  yield* id3Tags(input)
  yield await input.take(4)
  for (let last = 0; last === 0;) {
    const head = Uint8Array.from(await input.take(4))
    const word = viewOf(head).getUint32(0)
    const [isKept, length] = [flacBlocks.has((word >>> 24) & ~lastBlockFlag), word & 0xffffff]
    last = (word >>> 24) & lastBlockFlag
    if (!isKept) head[0] = last | flacPadding
    yield head
    yield* isKept ? input.copy(length) : input.overwrite(length)
  }
  yield* untilEndTags(input)
}

/** RFC 3533: unlike the usual CRC-32, it starts from zero and takes the highest bit first. */
const oggChecksum = (page: Uint8Array): number =>
  page.reduce((sum, byte) => {
    sum ^= byte << 24
    for (let bit = 0; bit < 8; bit++) sum = (sum << 1) ^ (sum < 0 ? 0x04c11db7 : 0)
    return sum
  }, 0)

const noVendorOrComments = new Uint8Array(8)

/** An empty comments packet for each codec, by the name in a stream's first packet. Skeleton has no comments. */
const emptyComments = new Map([
  ["\x01vorbis", Uint8Array.of(3, ...bytesOf("vorbis"), ...noVendorOrComments, 1)],
  ["\x80theora", Uint8Array.of(0x81, ...bytesOf("theora"), ...noVendorOrComments)],
  ["OpusHea", Uint8Array.of(...bytesOf("OpusTags"), ...noVendorOrComments)],
  ["fishead", undefined],
])

const pageHeadBytes = 27
const firstPageFlag = 2
const fullSegment = 255

/** The comments are overwritten where they lie, so that no page changes its size or number. */
export async function* ogg(input: ByteReader): Chunks {
  /** For each stream whose comments have not ended: what is still to be written over them, before the zeros. */
  const unwritten = new Map<number, Uint8Array | undefined>()
  while (tagAt(await input.ahead(pageHeadBytes), 0) === "OggS") {
    const head = await input.ahead(pageHeadBytes + fullSegment)
    const segments = head.subarray(pageHeadBytes, pageHeadBytes + viewOf(head).getUint8(26))
    const bodyStart = pageHeadBytes + segments.length
    const page = new Uint8Array(await input.take(segments.reduce((sum, size) => sum + size, bodyStart)))
    const view = viewOf(page)
    const stream = view.getUint32(14)
    const comments = unwritten.get(stream)
    if (view.getUint8(5) & firstPageFlag) {
      const codec = tagAt(page, bodyStart, 7)
      if (!emptyComments.has(codec)) throw new CannotClean("has a stream that is not Vorbis, Opus or Theora")
      unwritten.set(stream, emptyComments.get(codec))
    } else if (comments !== undefined) {
      // A packet ends with its first segment that is not full.
      const last = segments.findIndex((size) => size < fullSegment)
      const length = last === -1 ? segments.length * fullSegment : last * fullSegment + segments[last]!
      page.fill(0, bodyStart, bodyStart + length).set(comments.subarray(0, length), bodyStart)
      unwritten.set(stream, last === -1 ? comments.subarray(length) : undefined)
      view.setUint32(22, 0)
      view.setInt32(22, oggChecksum(page), true)
    }
    yield page
  }
}

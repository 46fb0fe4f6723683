/**
 * Copies of Matroska and WebM files (RFC 9559, in the EBML of RFC 8794) without tags, names, attachments and tracks of data.
 * The format points into itself by offset, so what goes becomes a Void element of the same size.
 */
import type { ByteReader, Chunks } from "./ByteReader.ts"
import { hasCoordinates, maxSubtitleBytes } from "./Location.ts"

const ids = {
  header: 0x1a45dfa3,
  segment: 0x18538067,
  seekHead: 0x114d9b74,
  seek: 0x4dbb,
  seekId: 0x53ab,
  info: 0x1549a966,
  tracks: 0x1654ae6b,
  trackEntry: 0xae,
  trackNumber: 0xd7,
  trackType: 0x83,
  cluster: 0x1f43b675,
  timestamp: 0xe7,
  position: 0xa7,
  previousSize: 0xab,
  simpleBlock: 0xa3,
  blockGroup: 0xa0,
  block: 0xa1,
  cues: 0x1c53bb6b,
  chapters: 0x1043a770,
  editionEntry: 0x45b9,
  editionDisplay: 0x4520,
  chapterAtom: 0xb6,
  chapterDisplay: 0x80,
  checksum: 0xbf,
  void: 0xec,
}

/** Their children are read as if they were siblings, since a recording may leave a container's size unknown. */
const containers = new Set([ids.segment, ids.seekHead, ids.tracks, ids.cluster])

/** A container's CRC-32 is not among these, as it would no longer match. */
const kept = new Set([ids.header, ids.info, ids.cues, ids.chapters, ids.timestamp, ids.position, ids.previousSize])

/** The elements that have free text below them. */
const named = new Set([
  ids.info,
  ids.trackEntry,
  ids.chapters,
  ids.editionEntry,
  ids.editionDisplay,
  ids.chapterAtom,
  ids.chapterDisplay,
])

const freeText = new Set(
  Object.values({
    title: 0x7ba9,
    segmentFilename: 0x7384,
    previousFilename: 0x3c83ab,
    nextFilename: 0x3e83bb,
    trackName: 0x536e,
    codecName: 0x258688,
    editionString: 0x4521,
    chapterString: 0x85,
    chapterStringId: 0x5654,
  }),
)

/** Video, audio, and both in one. */
const mediaTypes = new Set([1, 2, 3])
const subtitleType = 17

const numberIn = (bytes: Uint8Array = new Uint8Array()): number => bytes.reduce((sum, byte) => sum * 256 + byte, 0)

/** A number whose first byte says, by its leading zeros, how many bytes it has. */
const variableIn = (bytes: Uint8Array): { width: number; value: number } => {
  const width = Math.clz32(bytes[0] ?? 0) - 23
  if (width > Math.min(8, bytes.length)) throw new RangeError("A number is cut short")
  let value = bytes[0]! & (0xff >> width)
  for (let at = 1; at < width; at++) value = value * 256 + bytes[at]!
  return { width, value }
}

const elementAt = (bytes: Uint8Array): { id: number; headBytes: number; length: number } => {
  const idBytes = variableIn(bytes).width
  const size = variableIn(bytes.subarray(idBytes))
  const headBytes = idBytes + size.width
  return { id: numberIn(bytes.subarray(0, idBytes)), headBytes, length: headBytes + size.value }
}

/** As much of the child's body as `body` holds. */
const childIn = (body: Uint8Array, wanted: number): Uint8Array | undefined => {
  for (let rest = body; rest.length > 0;) {
    const { id, headBytes, length } = elementAt(rest)
    if (id === wanted) return rest.subarray(headBytes, length)
    rest = rest.subarray(length)
  }
  return undefined
}

/** The head of a Void element that is `length` bytes in all. */
const voidHead = (length: number): Uint8Array => {
  if (length < 9) return Uint8Array.of(ids.void, 0x80 | (length - 2))
  const head = new DataView(new ArrayBuffer(9))
  head.setBigUint64(1, BigInt(length - 9))
  head.setUint16(0, (ids.void << 8) | 1)
  return new Uint8Array(head.buffer)
}

const maxHeadBytes = 12

/** Copies up to `end`. Some names are mandatory, so each stays, as the zeros with which a string may be padded. */
async function* withoutNames(input: ByteReader, end: number): Chunks {
  while (input.offset < end && (await input.ahead(1)).length > 0) {
    const { id, headBytes, length } = elementAt(await input.ahead(maxHeadBytes))
    if (named.has(id) || freeText.has(id)) {
      yield await input.take(headBytes)
      if (freeText.has(id)) yield* input.overwrite(length - headBytes)
    } else if (input.offset + length > end) throw new RangeError("An element is longer than its parent")
    else if (id === ids.checksum || id === ids.void) yield* input.overwrite(length, 0, voidHead(length))
    else yield* input.copy(length)
  }
}

/** Enough to hold a track's number and type, which come before its codec's data. */
const peekBytes = maxSubtitleBytes

export async function* matroska(input: ByteReader): Chunks {
  const trackTypes = new Map<number, number>()

  const isBlockKept = (block: Uint8Array | undefined, whole: Uint8Array | undefined): boolean => {
    const type = (block && trackTypes.get(variableIn(block).value)) ?? 0
    return mediaTypes.has(type) || (type === subtitleType && whole !== undefined && !hasCoordinates(whole))
  }

  const isKept = (id: number, body: Uint8Array, isWhole: boolean): boolean => {
    switch (id) {
      case ids.simpleBlock:
      case ids.blockGroup:
        return isBlockKept(id === ids.blockGroup ? childIn(body, ids.block) : body, isWhole ? body : undefined)
      case ids.trackEntry:
        trackTypes.set(numberIn(childIn(body, ids.trackNumber)), numberIn(childIn(body, ids.trackType)))
        return true
      case ids.seek: {
        const target = numberIn(childIn(body, ids.seekId))
        return kept.has(target) || containers.has(target)
      }
      default:
        return kept.has(id)
    }
  }

  // A recording that was cut off may end in part of a head, and a file may be padded with zeros.
  for (let head = await input.ahead(maxHeadBytes); head[0]; head = await input.ahead(maxHeadBytes)) {
    const { id, headBytes, length } = elementAt(head)
    if (containers.has(id)) {
      yield await input.take(headBytes)
      continue
    }
    const body = (await input.ahead(Math.min(length, peekBytes))).subarray(headBytes, Math.min(length, peekBytes))
    if (!isKept(id, body, length <= peekBytes)) yield* input.overwrite(length, 0, voidHead(length))
    else yield* named.has(id) ? withoutNames(input, input.offset + length) : input.copy(length)
  }
}

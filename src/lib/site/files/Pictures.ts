/**
 * Copies of pictures with only what is needed to show them. Each format has an allowlist, since a location can be in
 * Exif, XMP, IPTC, a comment, or a second picture or video after the first. No pixel changes.
 */
import * as Crc32 from "effect/encoding/Crc32"
import { concatUint8Arrays } from "uint8array-extras"
import { type ByteReader, bytesOf, type Chunks, tagAt, viewOf } from "./ByteReader.ts"
import { exifHeadBytes, exifPrefix, exifWith, type Orient, orientationIn, upright } from "./Exif.ts"

const jpegMarkers = { start: 0xd8, end: 0xd9, firstApplication: 0xe0, exif: 0xe1 }
const jpegColourSegments = /^(?:JFIF\0|ICC_PROFILE\0|Adobe)/

/** Inside picture data, 0xFF is followed by a zero, padding or a restart number. */
const nextMarkerIn = (bytes: Uint8Array): number => {
  for (let at = bytes.indexOf(0xff); at !== -1; at = bytes.indexOf(0xff, at + 1)) {
    const code = bytes[at + 1]
    if (code === undefined || (code >= 0xc0 && code !== 0xff && (code < 0xd0 || code > 0xd7))) return at
  }
  return bytes.length
}

export async function* jpeg(input: ByteReader, orient: Orient): Chunks {
  for (let oriented = false; ;) {
    const ahead = await input.ahead(4)
    const data = nextMarkerIn(ahead)
    const marker = ahead[1] ?? jpegMarkers.end
    if (data > 0 || marker === jpegMarkers.start) {
      yield await input.take(data || 2)
    } else if (marker === jpegMarkers.end || ahead.length < 4) {
      return yield await input.take(2)
    } else {
      const segment = await input.take(2 + viewOf(ahead).getUint16(2))
      const name = tagAt(segment, 4, 12)
      if (marker < jpegMarkers.firstApplication || jpegColourSegments.test(name)) yield segment
      else if (marker === jpegMarkers.exif && name.startsWith(exifPrefix) && !oriented) {
        oriented = true
        const orientation = orientationIn(segment.subarray(4))
        orient(orientation)
        const exif = concatUint8Arrays([segment.subarray(0, 10), exifWith(orientation)])
        viewOf(exif).setUint16(2, exif.length - 2)
        if (orientation !== upright) yield exif
      }
    }
  }
}

const pngChunks = /^(?:[A-Z]...|tRNS|cHRM|gAMA|iCCP|sBIT|sRGB|cICP|mDCV|cLLI|bKGD|pHYs|acTL|fcTL|fdAT)$/

const pngExif = (orientation: number): Uint8Array => {
  const chunk = concatUint8Arrays([new Uint8Array(4), bytesOf("eXIf"), exifWith(orientation), new Uint8Array(4)])
  viewOf(chunk).setUint32(0, chunk.length - 12)
  viewOf(chunk).setUint32(chunk.length - 4, Crc32.compute(chunk.subarray(4, -4)))
  return chunk
}

export async function* png(input: ByteReader, orient: Orient): Chunks {
  yield await input.take(8)
  for (let name = ""; name !== "IEND";) {
    const head = await input.ahead(8)
    if (head.length < 8) return
    name = tagAt(head, 4)
    const length = 12 + viewOf(head).getUint32(0)
    if (name === "eXIf") {
      const orientation = orientationIn((await input.ahead(exifHeadBytes)).subarray(8, length))
      orient(orientation)
      if (orientation !== upright) yield pngExif(orientation)
    }
    if (pngChunks.test(name)) yield* input.copy(length)
    else await input.skip(length)
  }
}

const webpChunks = /^(?:VP8[ LX]|ALPH|ANIM|ANMF|ICCP)$/

/** The header gives the file's length, so chunks are overwritten in place and not removed. */
export async function* webp(input: ByteReader, orient: Orient): Chunks {
  const riff = await input.take(12)
  yield riff
  while (riff.length === 12 && input.offset < 8 + viewOf(riff).getUint32(4, true)) {
    const head = await input.take(8)
    if (head.length < 8) return
    yield head
    const name = tagAt(head, 0)
    const length = 2 * Math.ceil(viewOf(head).getUint32(4, true) / 2)
    if (name === "EXIF") {
      const orientation = orientationIn((await input.ahead(exifHeadBytes)).subarray(0, length))
      orient(orientation)
      yield* input.overwrite(length, 0, exifWith(orientation))
    } else yield* webpChunks.test(name) ? input.copy(length) : input.overwrite(length, 0x20)
  }
}

const gifBlocks = { extension: 0x21, frame: 0x2c, trailer: 0x3b, frameControl: 0xf9 }
const gifApplications = /^(?:NETSCAPE|ANIMEXTS|ICCRGBG1)$/

const paletteBytes = (flags = 0): number => (flags & 0x80 ? 3 * 2 ** ((flags & 7) + 1) : 0)

export async function* gif(input: ByteReader): Chunks {
  yield await input.take(13 + paletteBytes((await input.ahead(13))[10]))
  for (;;) {
    const head = await input.ahead(11)
    const isFrame = head[0] === gifBlocks.frame
    if (!isFrame && head[0] !== gifBlocks.extension) return yield Uint8Array.of(gifBlocks.trailer)
    const kept = isFrame || head[1] === gifBlocks.frameControl || gifApplications.test(tagAt(head, 3, 8))
    let piece = await input.take(isFrame ? 11 + paletteBytes(head[9]) : 2)
    // What follows is a run of counted pieces, of which the last is empty.
    for (; piece.length > 1; piece = await input.take(1 + ((await input.ahead(1))[0] ?? 0))) if (kept) yield piece
    if (kept) yield piece
  }
}

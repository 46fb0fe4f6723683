/** The smallest videos and sounds that have their formats' structure. Their samples are words. */
export const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")))

export const u32 = (...numbers) => bytes(...numbers.map((n) => [n >>> 24, n >>> 16, n >>> 8, n]))

export const box = (name, ...parts) => bytes(u32(8 + bytes(...parts).length), name, ...parts)

const trackBox = ({ handler, samples, frames, name = "", inTrack = [], inTables = [] }, offset) =>
  box(
    "trak",
    ...inTrack,
    box(
      "mdia",
      box("hdlr", u32(0, 0), handler, u32(0, 0, 0), name),
      box(
        "minf",
        box(
          "stbl",
          ...inTables,
          box("stsc", u32(0, 1, 1, frames ?? samples.length, 1)),
          box("stsz", frames ? u32(0, 1, frames) : u32(0, 0, samples.length, ...samples.map(({ length }) => length))),
          box("stco", u32(0, 1, offset)),
        ),
      ),
    ),
  )

/** Each part is a track with one chunk, or bytes that no track lists. `frames` counts sound as QuickTime does. */
export const mp4 = (parts, { indexFirst = false, brand = "mp42", inIndex = [], after = [] } = {}) => {
  const contents = parts.map((part) => (part.samples ? bytes(...part.samples) : bytes(part)))
  const index = (start) => {
    const offsetOf = (n) => contents.slice(0, n).reduce((sum, { length }) => sum + length, start)
    return box("moov", ...parts.flatMap((part, n) => (part.samples ? [trackBox(part, offsetOf(n))] : [])), ...inIndex)
  }
  const [type, data] = [box("ftyp", brand, u32(0)), box("mdat", ...contents)]
  return indexFirst
    ? bytes(type, index(type.length + index(0).length + 8), data, ...after)
    : bytes(type, data, index(type.length + 8), ...after)
}

/** An EBML element, by its id in hexadecimal. */
export const element = (id, ...parts) => {
  const body = bytes(...parts)
  const size = body.length < 127 ? [0x80 | body.length] : bytes([1, 0, 0, 0], u32(body.length))
  return bytes(Buffer.from(id, "hex"), size, body)
}

export const ofUnknownSize = (id, ...parts) => bytes(Buffer.from(`${id}ff`, "hex"), ...parts)

const sevenBits = (size) => [21, 14, 7, 0].map((shift) => (size >> shift) & 127)

export const id3Frame = (name, ...parts) => bytes(name, sevenBits(bytes(...parts).length), [0, 0], ...parts)

export const id3 = (...frames) => bytes("ID3", [4, 0, 0], sevenBits(bytes(...frames).length), ...frames)

export const riffChunk = (name, ...parts) => {
  const body = bytes(...parts)
  return bytes(name, u32(body.length).reverse(), body, Buffer.alloc(body.length % 2))
}

/** With a checksum of zero. A packet whose length is a multiple of 255 goes on in the next page. */
export const oggPage = (flags, ...packets) => {
  const segments = packets.flatMap(({ length }) => [
    ...Array(Math.floor(length / 255)).fill(255),
    ...(length % 255 ? [length % 255] : []),
  ])
  return bytes("OggS", [0, flags], Buffer.alloc(20), [segments.length], segments, ...packets)
}

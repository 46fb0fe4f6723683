/** The boxes of which MP4, QuickTime, HEIC and AVIF files are made: ISO/IEC 14496-12, 4.2. */
import { bytesOf, tagAt, viewOf } from "./ByteReader.ts"

interface Box {
  readonly name: string
  readonly headBytes: number
  readonly bodyBytes: number
}

/** Throws a RangeError, as a DataView does, on a file that is not what it says. */
export const boxAt = (bytes: Uint8Array): Box => {
  const view = viewOf(bytes)
  const size = view.getUint32(0)
  const headBytes = size === 1 ? 16 : 8
  const bodyBytes = (size === 1 ? Number(view.getBigUint64(8)) : size || Infinity) - headBytes
  if (bodyBytes < 0) throw new RangeError("A box is shorter than its own head")
  return { name: tagAt(bytes, 4), headBytes, bodyBytes }
}

/** Gives each box's name, its body, and the whole of it. */
export function* childrenOf(body: Uint8Array): Generator<readonly [string, Uint8Array, Uint8Array]> {
  for (let rest = body; rest.length >= 8;) {
    const { name, headBytes, bodyBytes } = boxAt(rest)
    yield [name, rest.subarray(headBytes, headBytes + bodyBytes), rest.subarray(0, headBytes + bodyBytes)]
    rest = rest.subarray(headBytes + bodyBytes)
  }
}

/** The body of the box at the end of `path`. */
export const descendant = (body: Uint8Array | undefined, ...path: ReadonlyArray<string>): Uint8Array | undefined =>
  path.reduce((parent, name) => parent && childrenOf(parent).find(([found]) => found === name)?.[1], body)

/** Turns a box, or as much of one as is given, into free space of the same size. */
export const free = (box: Uint8Array): Uint8Array => {
  box.fill(0, boxAt(box).headBytes).set(bytesOf("free"), 4)
  return box
}

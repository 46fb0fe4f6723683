/** Only the orientation is kept of a picture's Exif data. Makers' notes can hold a location as well as GPS tags. */
import { tagAt, viewOf } from "./ByteReader.ts"

/** Exif's numbering: 1 is upright; 3, 6 and 8 are rotated; 2, 4, 5 and 7 are mirrored too. */
export const upright = 1

/** Called with the file's orientation while it is copied. */
export type Orient = (found: number) => void

export const exifPrefix = "Exif\0\0"

/** The orientation is among the first entries of a block, so this much of a longer one is enough. */
export const exifHeadBytes = 64 * 1024

const orientationTag = 0x0112

export const orientationIn = (exif: Uint8Array): number => {
  const tiff = tagAt(exif, 0, 6) === exifPrefix ? exif.subarray(6) : exif
  if (tiff.length < 8) return upright
  const view = viewOf(tiff)
  const little = tagAt(tiff, 0, 2) === "II"
  const directory = view.getUint32(4, little)
  if (directory + 2 > tiff.length) return upright
  const end = Math.min(tiff.length, directory + 2 + 12 * view.getUint16(directory, little))
  for (let entry = directory + 2; entry + 12 <= end; entry += 12) {
    const value = view.getUint16(entry + 8, little)
    if (view.getUint16(entry, little) === orientationTag && value >= 1 && value <= 8) return value
  }
  return upright
}

/** A big-endian TIFF header, and one directory with one entry. */
export const exifWith = (orientation: number): Uint8Array =>
  Uint8Array.of(0x4d, 0x4d, 0, 42, 0, 0, 0, 8, 0, 1, 0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, orientation, 0, 0, 0, 0, 0, 0)

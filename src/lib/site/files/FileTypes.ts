/** What a file is, by its bytes alone, and what follows from that. */
import * as Option from "effect/Option"
import { fileTypeFromBuffer } from "file-type"
import { imageSize } from "image-size"
import { boxes, hasMovieFirst } from "./Boxes.ts"
import type { ByteReader, Chunks } from "./ByteReader.ts"
import type { Orient } from "./Exif.ts"
import { mpegAudio } from "./Id3.ts"
import { matroska } from "./Matroska.ts"
import { gif, jpeg, png, webp } from "./Pictures.ts"
import { flac, ogg, wavOrAiff } from "./Sounds.ts"

export const typeHeadBytes = 64 * 1024

const svgType = "image/svg+xml"

/** HTML and scripts get this type too, so that no browser runs them. */
const textType = "text/plain; charset=utf-8"

const isSvg = (text: string): boolean => /^<(?:svg:)?svg[\s>]/.test(/<[a-z].{0,8}/is.exec(text)?.[0] ?? "")

export const contentTypeOf = async (head: Uint8Array): Promise<string> => {
  const known = (await fileTypeFromBuffer(head))?.mime
  if (known !== undefined && known !== "application/xml") return known
  const text = new TextDecoder().decode(head)
  if (text.trimStart().startsWith("<") && isSvg(text)) return svgType
  return known ?? (head.includes(0) ? "application/octet-stream" : textType)
}

type Cleaner = (input: ByteReader, orient: Orient, lateMovie?: Uint8Array) => Chunks

const moviesInBoxes = /^(?:video\/(?:mp4|quicktime|x-m4v|3gpp)|audio\/(?:mp4|x-m4a))/

const cleaners: ReadonlyArray<readonly [RegExp, Cleaner]> = [
  [/^image\/jpeg$/, jpeg],
  [/^image\/a?png$/, png],
  [/^image\/webp$/, webp],
  [/^image\/gif$/, gif],
  [/^image\/(?:avif|hei[cf])/, boxes],
  [moviesInBoxes, boxes],
  [/^video\/(?:webm|matroska)$/, matroska],
  [/^audio\/(?:mpeg|aac)$/, mpegAudio],
  [/^audio\/(?:wav|aiff)$/, wavOrAiff],
  [/^audio\/flac$/, flac],
  [/^(?:audio|video|application)\/ogg/, ogg],
]

const recordings = /^(?:(?:image|video|audio)\/|application\/(?:mxf|vnd\.ms-asf|vnd\.rn-realmedia))/

/** Drawings, scores and bare streams of sound. No camera or recorder writes a location into them. */
const placeless = /^(?:image\/(?:svg|bmp|x-icon)|audio\/(?:amr|midi|vnd\.dolby|x-(?:it|s3m|xm)$))/

/** How to copy a file without its location data. There is no way for TIFF, camera raw, AVI and other rare recordings. */
export const cleanerOf = (contentType: string): Cleaner | undefined =>
  cleaners.find(([types]) => types.test(contentType))?.[1] ??
  (recordings.test(contentType) && !placeless.test(contentType) ? undefined : (input) => input.copy())

/** Whether the file must be read to its end before its start can be cleaned. */
export const hasLateMovie = (contentType: string, head: Uint8Array): boolean =>
  moviesInBoxes.test(contentType) && !hasMovieFirst(head)

/** For a file whose location data cannot be removed. */
export const adviceFor = (contentType: string): string => {
  if (contentType.startsWith("image/")) return "Save it as JPEG or PNG."
  return contentType.startsWith("audio/")
    ? "Save it as MP3 or M4A."
    : "Save it as MP4, with only its picture and sound."
}

const sizeOf = Option.liftThrowable(imageSize)

/** As the picture is shown, from the start of its file. */
export const dimensionsOf = (
  contentType: string,
  start: Uint8Array,
  orientation: number,
): { readonly width: number | null; readonly height: number | null } => {
  const size = contentType.startsWith("image/") ? Option.getOrUndefined(sizeOf(start)) : undefined
  const [width, height] = [Math.round(size?.width ?? 0), Math.round(size?.height ?? 0)]
  if (![width, height].every((side) => side > 0 && Number.isSafeInteger(side))) return { width: null, height: null }
  return orientation >= 5 ? { width: height, height: width } : { width, height }
}

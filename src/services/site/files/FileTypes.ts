/** What a file is, by its bytes alone, and what follows from that. */
import { fileTypeFromBuffer } from "file-type"
import { imageSize } from "image-size"
import * as Option from "effect/Option"
import { boxes } from "./Boxes.ts"
import type { ByteReader, Chunks } from "./ByteReader.ts"
import type { Orient } from "./Exif.ts"
import { gif, jpeg, png, webp } from "./Pictures.ts"

export const typeHeadBytes = 64 * 1024

const svgType = "image/svg+xml"

/** HTML and scripts are this too, so that no browser runs them. */
const textType = "text/plain; charset=utf-8"

const isSvg = (text: string): boolean => /^<(?:svg:)?svg[\s>]/.test(/<[a-z].{0,8}/is.exec(text)?.[0] ?? "")

export const contentTypeOf = async (head: Uint8Array): Promise<string> => {
  const known = (await fileTypeFromBuffer(head))?.mime
  if (known !== undefined && known !== "application/xml") return known
  const text = new TextDecoder().decode(head)
  if (text.trimStart().startsWith("<") && isSvg(text)) return svgType
  return known ?? (head.includes(0) ? "application/octet-stream" : textType)
}

export type Cleaner = (input: ByteReader, orient: Orient) => Chunks

/** How to copy a file without its location data. There is no way for TIFF, camera raw and other rare pictures. */
export const cleanerOf = (contentType: string): Cleaner | undefined => {
  if (contentType === "image/jpeg") return jpeg
  if (contentType === "image/png" || contentType === "image/apng") return png
  if (contentType === "image/webp") return webp
  if (contentType === "image/gif") return gif
  if (/^image\/(?:avif|hei[cf])|^video\/(?:mp4|quicktime|x-m4v|3gpp)/.test(contentType)) return boxes
  return /^image\/(?!svg|bmp|x-icon)/.test(contentType) ? undefined : (input) => input.copy()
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

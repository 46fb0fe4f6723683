import * as Result from "effect/Result"
import { type Definition, expect, isShortText, spelled, unlessBlank } from "./Definition.ts"

const idOrPath = /^(?:\/media\/)?(media_[0-9a-z]{26})(?:\/|$)/

export const media: Definition<string> = {
  label: "Media",
  typeScript: () => "Media",
  check: (value) => expect(value, isShortText(value), "the id of a media file"),
  fromText: unlessBlank((text) =>
    Result.fromNullishOr(idOrPath.exec(text)?.[1], () => "is not the id or path of a media file"),
  ),
  conversions: (fromText) => ({ ...spelled(fromText), url: (id) => Result.succeed(`/media/${id}/file`) }),
  target: "media",
}

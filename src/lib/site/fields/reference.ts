import * as Result from "effect/Result"
import { type Definition, expect, isShortText, spelled, unlessBlank } from "./Definition.ts"

export const reference: Definition<string> = {
  label: "Reference",
  check: (value) => expect(value, isShortText(value), "the id of a document"),
  fromText: unlessBlank((text) =>
    /^doc_\w+$/.test(text) ? Result.succeed(text) : Result.fail("is not a document's id"),
  ),
  conversions: spelled,
  target: "document",
  setting: "collection",
  notInBlocks: true,
}

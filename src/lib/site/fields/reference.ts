import * as Result from "effect/Result"
import { type Definition, expect, isShortText, spelled, unlessBlank } from "./Definition.ts"

export const reference: Definition<string> = {
  label: "Reference",
  typeScript: ({ collection }) => `Reference<${collection === undefined ? "string" : JSON.stringify(collection)}>`,
  comparedAs: "text",
  check: (value) => expect(value, isShortText(value), "the id of a document"),
  fromText: unlessBlank((text) =>
    /^doc_\w+$/.test(text) ? Result.succeed(text) : Result.fail("is not a document's id"),
  ),
  conversions: (fromText) => ({ ...spelled(fromText), referenceList: (id) => Result.succeed([id]) }),
  target: "document",
  setting: "collection",
  notInBlocks: true,
}

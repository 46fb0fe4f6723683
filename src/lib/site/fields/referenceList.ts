import * as Result from "effect/Result"
import { limits } from "../../../services/site/model/Limits.ts"
import { type Definition, expect, isShortText, same, unlessBlank, via } from "./Definition.ts"
import { reference } from "./reference.ts"
import { onlyItem } from "./textList.ts"

export const referenceList: Definition<ReadonlyArray<string>> = {
  label: "List of references",
  typeScript: (field) => `Array<${reference.typeScript!(field)}>`,
  comparedAs: "text",
  isList: true,
  mergesInParts: true,
  check: (value) =>
    expect(
      value,
      Array.isArray(value) && value.length <= limits.listLength && value.every(isShortText),
      `a list of at most ${limits.listLength} ids of documents`,
    ),
  fromText: unlessBlank((text) => {
    const ids = text.split(/[\s,]+/).filter(Boolean)
    return ids.every((id) => /^doc_\w+$/.test(id))
      ? Result.succeed(ids)
      : Result.fail("is not a list of documents' ids")
  }),
  conversions: (fromText) => ({
    ...via(onlyItem, fromText, ["reference"]),
    text: (ids) => Result.succeed(ids.join(", ")),
    longText: (ids) => Result.succeed(ids.join("\n")),
    textList: same,
    json: same,
  }),
  target: "document",
  setting: "collection",
  notInBlocks: true,
}

import { identity } from "effect/Function"
import * as Result from "effect/Result"
import { limits } from "../../../services/site/model/Limits.ts"
import { type Definition, expect, isShortText, type Rule } from "./Definition.ts"

export const oneLine: Rule<string> = (text) =>
  /[\r\n]/.test(text.trim())
    ? Result.fail("has more than one line")
    : Result.succeed(/[\r\n]/.test(text) ? text.trim() : text)

export const text: Definition<string> = {
  label: "Text",
  comparedAs: "text",
  check: (value) => expect(value, isShortText(value), `text of at most ${limits.textLength} characters`),
  fromForm: identity,
  fromText: oneLine,
  conversions: identity,
  words: (source) => ({ format: "text", source }),
  mergesInParts: true,
  sample: "Sample",
}

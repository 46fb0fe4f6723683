import * as Result from "effect/Result"
import { type Definition, expect, same, unlessBlank } from "./Definition.ts"
import { oneLine, text } from "./text.ts"

export const select: Definition<string> = {
  label: "Select",
  typeScript: ({ options = [] }) => options.map((option) => JSON.stringify(option)).join(" | "),
  comparedAs: "text",
  check: (value, { options = [] }) =>
    expect(value, options.includes(value as string), `one of ${options.map((option) => `"${option}"`).join(", ")}`),
  fromText: unlessBlank(oneLine),
  conversions: (fromText) => ({ ...fromText, textList: (choice) => Result.succeed([choice]), json: same }),
  words: text.words,
  setting: "options",
}

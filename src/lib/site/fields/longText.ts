import { type Definition, expect, same } from "./Definition.ts"
import { text } from "./text.ts"

export const longText: Definition<string> = {
  ...text,
  label: "Long text",
  comparedAs: undefined,
  isLong: true,
  check: (value) => expect(value, typeof value === "string", "text"),
  fromText: same,
  isProse: true,
}

import * as Result from "effect/Result"
import { type Definition, expect, spelled, unlessBlank } from "./Definition.ts"

const truths = new Map([
  ...["true", "yes", "y", "on", "1"].map((word) => [word, true] as const),
  ...["false", "no", "n", "off", "0"].map((word) => [word, false] as const),
])

export const boolean: Definition<boolean> = {
  label: "Yes or no",
  typeScript: () => "boolean",
  comparedAs: "boolean",
  check: (value) => expect(value, typeof value === "boolean", "true or false"),
  fromText: unlessBlank((text) =>
    Result.fromNullishOr(truths.get(text.toLowerCase()), () => "is not true, false, yes, no, on, off, 1 or 0"),
  ),
  conversions: (fromText) => ({ ...spelled(fromText), number: (truth) => Result.succeed(Number(truth)) }),
  sample: true,
}

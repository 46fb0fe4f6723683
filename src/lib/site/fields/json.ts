import { identity } from "effect/Function"
import * as Record from "effect/Record"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { type Definition, expect, type Rule, unlessBlank } from "./Definition.ts"

const isJson = Schema.is(Schema.Json)

export const json: Definition<Schema.Json> = {
  label: "JSON",
  typeScript: () => "Json",
  mergesInParts: true,
  isLong: true,
  check: (value) => expect(value, isJson(value), "JSON"),
  fromForm: identity,
  fromText: unlessBlank((text) =>
    /^[[{]/.test(text)
      ? Result.try({ try: () => JSON.parse(text), catch: () => "begins like JSON but is not" })
      : Result.succeed(text),
  ),
  // JSON that already has the shape of another type is that type's value.
  conversions: (fromText, rule) =>
    Record.map(fromText, (read, target): Rule<Schema.Json> => (value, ...rest) => {
      if (typeof value === "string") return read(value, ...rest)
      if (typeof value === "number" || typeof value === "boolean") {
        return rule(typeof value === "number" ? "number" : "boolean", target)(value as never, ...rest)
      }
      if (target === "textList" || target === "referenceList" || target === "blocks") return Result.succeed(value)
      return target === "text" || target === "longText"
        ? Result.succeed(JSON.stringify(value, null, target === "text" ? 0 : 2))
        : Result.fail("is a list or an object")
    }),
  notInBlocks: true,
  sample: {},
}

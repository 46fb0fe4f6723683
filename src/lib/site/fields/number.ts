import * as Result from "effect/Result"
import type { Reading } from "../../../services/site/model/Collection.ts"
import { type Converted, type Definition, expect, spelled, unlessBlank } from "./Definition.ts"

const spellings = {
  point: /^(\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  comma: /^(\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d+))?$/,
}

/** The digits with a decimal point and no grouping, if the text is a number to those who write this mark. */
const plainDigits = (text: string, mark: keyof typeof spellings): string | undefined => {
  const [spelling, whole = "", fraction] = spellings[mark].exec(text) ?? []
  return spelling ? whole.replace(/\D/g, "") + (fraction === undefined ? "" : `.${fraction}`) : undefined
}

const significant = (digits: string): string => digits.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "")

const readNumber = (typed: string, { decimalMark }: Reading): Converted => {
  const text = typed.trim().replace(/\s/g, " ").replaceAll("’", "'").replaceAll("−", "-").toLowerCase()
  const [, sign = "", body = "", exponent = ""] = /^([+-]?)([\d.,' ]{1,400})(e[+-]?\d{1,3})?$/.exec(text) ?? []
  const [point, comma] = [plainDigits(body, "point"), plainDigits(body, "comma")]
  // "1,5" may be a decimal or a list of two numbers, so the decimal mark must be given.
  if (decimalMark === undefined && comma !== undefined && comma !== point) {
    if (point !== undefined) return Result.fail(`could be ${Number(point)} or ${Number(comma)}; say the decimal mark`)
    if (/^\d*,\d+$/.test(body)) return Result.fail("may have a decimal comma; say the decimal mark")
  }
  const digits = decimalMark === undefined ? (point ?? comma) : { point, comma }[decimalMark]
  if (digits === undefined) return Result.fail(`is not a number${decimalMark ? ` with a decimal ${decimalMark}` : ""}`)
  if (/^0\d/.test(digits)) return Result.fail("would lose its leading zero")
  const number = Number(sign + digits + exponent)
  return significant(String(number)) === significant(digits)
    ? Result.succeed(number + 0)
    : Result.fail("has more digits than a number can hold")
}

export const number: Definition<number> = {
  label: "Number",
  typeScript: () => "number",
  comparedAs: "number",
  check: (value) => expect(value, Number.isFinite(value), "a number"),
  fromText: unlessBlank(readNumber),
  conversions: (fromText) => ({
    ...spelled(fromText),
    boolean: (value) => (value === 0 || value === 1 ? Result.succeed(value === 1) : Result.fail("is not 1 or 0")),
  }),
  sample: 1,
}

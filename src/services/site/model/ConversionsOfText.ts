/** Text as people type it, read as another type. Each failure completes a sentence that begins with the text. */
import * as Result from "effect/Result"
import { formatInstant } from "../../platform/Instant.ts"
import { readDate } from "../sources/Dates.ts"
import type { Reading } from "./Collection.ts"

type Read<A> = Result.Result<A, string>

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

export const readNumber = (typed: string, { decimalMark }: Reading): Read<number> => {
  const text = typed.trim().replace(/\s/g, " ").replaceAll("’", "'").replaceAll("−", "-").toLowerCase()
  const [, sign = "", body = "", exponent = ""] = /^([+-]?)([\d.,' ]{1,400})(e[+-]?\d{1,3})?$/.exec(text) ?? []
  const [point, comma] = [plainDigits(body, "point"), plainDigits(body, "comma")]
  // One comma among digits may also part two numbers, so it is never taken on trust.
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

const truths = new Map([
  ...["true", "yes", "y", "on", "1"].map((word) => [word, true] as const),
  ...["false", "no", "n", "off", "0"].map((word) => [word, false] as const),
])

export const readBoolean = (typed: string): Read<boolean> =>
  Result.fromNullishOr(truths.get(typed.trim().toLowerCase()), () => "is not true, false, yes, no, on, off, 1 or 0")

const yearLast = /(?<![\d./-])(\d{1,2})([-/.])(\d{1,2})\2(\d{4})/

export const readDateTime = (typed: string, { dateOrder, timeZone }: Reading): Read<string> => {
  const [written = "", first = "", , second = "", year = ""] = yearLast.exec(typed) ?? []
  const couldSwap = written !== "" && Number(first) !== Number(second) && Math.max(Number(first), Number(second)) <= 12
  if (couldSwap && dateOrder === undefined) return Result.fail("could have the day or the month first; say the order")
  const [month, day] = (dateOrder ? dateOrder === "day-first" : Number(first) > 12) ? [second, first] : [first, second]
  const text = written === "" ? typed : typed.replace(written, `${year}-${month}-${day}`)
  return Result.map(readDate(text, timeZone), ({ instant }) => formatInstant(instant))
}

/** One item to a line, unless a separator is named. */
export const readList = (typed: string, { separator }: Reading): Read<ReadonlyArray<string>> => {
  const text = typed.trim()
  if (separator === undefined && !/[\r\n]/.test(text) && /[,;|、，]/.test(text)) {
    return Result.fail("could be one item or several; say the separator")
  }
  const items = text.split(/\r\n?|\n/).flatMap((line) => (separator === undefined ? line : line.split(separator)))
  return Result.succeed(items.map((item) => item.trim()).filter(Boolean))
}

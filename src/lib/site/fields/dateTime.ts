import * as Result from "effect/Result"
import { formatInstant, instantExpected, parseInstant } from "../../../services/platform/Instant.ts"
import type { Reading } from "../../../services/site/model/Collection.ts"
import { readDate } from "../Dates.ts"
import { type Converted, type Definition, spelled, unlessBlank } from "./Definition.ts"

const yearLast = /(?<![\d./-])(\d{1,2})([-/.])(\d{1,2})\2(\d{4})/

const readDateTime = (typed: string, { dateOrder, timeZone }: Reading): Converted => {
  const [written = "", first = "", , second = "", year = ""] = yearLast.exec(typed) ?? []
  const couldSwap = written !== "" && Number(first) !== Number(second) && Math.max(Number(first), Number(second)) <= 12
  if (couldSwap && dateOrder === undefined) return Result.fail("could have the day or the month first; say the order")
  const [month, day] = (dateOrder ? dateOrder === "day-first" : Number(first) > 12) ? [second, first] : [first, second]
  const text = written === "" ? typed : typed.replace(written, `${year}-${month}-${day}`)
  return Result.map(readDate(text, timeZone), ({ instant }) => formatInstant(instant))
}

export const dateTime: Definition<string> = {
  label: "Date and time",
  comparedAs: "time",
  check: (value) => {
    const millis = typeof value === "string" ? parseInstant(value) : undefined
    return millis === undefined
      ? Result.fail(instantExpected.replace(/^Expected /, ""))
      : Result.succeed(formatInstant(millis))
  },
  fromText: unlessBlank(readDateTime),
  conversions: spelled,
  forTheme: (value, format) => format.time(Date.parse(value)),
  notInBlocks: true,
  sample: "2000-01-01T00:00:00.000Z",
}

/** Dates as people and their tools spell them. `Date.parse` would guess, and differently in each runtime. */
import * as DateTime from "effect/DateTime"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import { hourMs } from "../platform/Durations.ts"

export interface WrittenDate {
  readonly instant: number
  /** The day as written, which is what an address is made from. */
  readonly day: Day
}

interface Day {
  readonly year: number
  readonly month: number
  readonly day: number
}

const months = "january february march april may june july august september october november december".split(" ")
const monthNumber = (name: string): number => months.findIndex((month) => month.startsWith(name)) + 1

// The zone names of RFC 2822. Others, such as IST, mean different things in different places.
const zoneHours: Readonly<Record<string, number>> = {
  z: 0,
  ut: 0,
  utc: 0,
  gmt: 0,
  edt: -4,
  est: -5,
  cdt: -5,
  cst: -6,
  mdt: -6,
  mst: -7,
  pdt: -7,
  pst: -8,
}

const weekday = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /
const clock =
  /(?:t|,? (?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\.?)? ?([a-z]{1,3})?(?:([+-])(\d\d):?(\d\d)?)?(?: [a-z]{3,4}| \(.*\))?$/
const yearFirst = /^(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?$|^(\d{4})(\d\d)(\d\d)$/
const yearLast = /^(\d{1,2})([-/.])(\d{1,2})\2(\d{4})$/
const monthNameFirst = /^([a-z]{3,9})\.?[ -](\d{1,2})(?:st|nd|rd|th)?,?[ -](\d{4})$/
const monthNameSecond = /^(\d{1,2})(?:st|nd|rd|th|\.)?[ -]([a-z]{3,9})\.?,?[ -](\d{4})$/

const notADate = "is not a date; write it as 2024-03-31 or 2024-03-31T09:00:00+01:00"

const readDay = (text: string): Result.Result<Day, string> => {
  const day = (year = "", month: number, dayOfMonth = "") =>
    Result.succeed({ year: Number(year), month, day: Number(dayOfMonth) })
  let found = yearFirst.exec(text)
  if (found) return day(found[1] ?? found[4], Number(found[2] ?? found[5]), found[3] ?? found[6])
  if ((found = monthNameFirst.exec(text))) return day(found[3], monthNumber(found[1] ?? ""), found[2])
  if ((found = monthNameSecond.exec(text))) return day(found[3], monthNumber(found[2] ?? ""), found[1])
  if (!(found = yearLast.exec(text))) return Result.fail(notADate)
  const [, first, separator, second, year] = found
  // Dates written with dots have the day first.
  if (separator === "." || Number(first) > 12 || Number(first) === Number(second))
    return day(year, Number(second), first)
  if (Number(second) > 12) return day(year, Number(first), second)
  return Result.fail("could have the day or the month first; write the year first, as in 2024-03-31")
}

/** `timeZone` is for a time that names no offset. The failure completes a sentence that begins with the text. */
export const readDate = (written: string, timeZone = "UTC"): Result.Result<WrittenDate, string> => {
  if (written.length > 100) return Result.fail(notADate)
  const text = written.trim().toLowerCase().replace(/\s+/g, " ").replace(weekday, "")
  const time = clock.exec(text)
  const [, hours = "0", minutes = "0", seconds = "0", fraction = "0", half, zone, sign, offsetHours, offsetMinutes] =
    time ?? []
  return Result.flatMap(readDay(text.slice(0, time?.index)), (day) => {
    const hour = half === undefined ? Number(hours) : (Number(hours) % 12) + (half === "p" ? 12 : 0)
    const wall = new Date(Date.UTC(day.year, day.month - 1, day.day, hour, Number(minutes), Number(seconds)))
    const exists = wall.getUTCMonth() === day.month - 1 && wall.getUTCDate() === day.day && Number(minutes) < 60
    if (!exists || day.year < 100) return Result.fail("is not in the calendar")
    const wallMs = wall.getTime() + Math.floor(Number(`0.${fraction}`) * 1000)
    const at = (offsetMs: number) => Result.succeed({ instant: wallMs - offsetMs, day })
    if (sign !== undefined)
      return at(Number(`${sign}1`) * (Number(offsetHours) * 60 + Number(offsetMinutes ?? 0)) * 60_000)
    if (zone !== undefined) {
      const offset = zoneHours[zone]
      return offset === undefined
        ? Result.fail("names its zone ambiguously; use an offset such as +01:00")
        : at(offset * hourMs)
    }
    if (timeZone === "UTC") return at(0)
    return Option.match(DateTime.makeZoned(wallMs, { timeZone, adjustForTimeZone: true }), {
      onNone: () => Result.fail(`is in the time zone "${timeZone}", which is not known`),
      onSome: (zoned) => at(wallMs - DateTime.toEpochMillis(zoned)),
    })
  })
}

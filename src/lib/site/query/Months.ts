/** Months, written as 2027-03, in a time zone. */
import * as DateTime from "effect/DateTime"

const written = /^(\d{4})-(0[1-9]|1[0-2])$/

/** The first millisecond of the month and the first of the next. Undefined if it is not a month. */
export const monthSpan = (month: string, timeZone: string): readonly [from: number, until: number] | undefined => {
  if (!written.test(month)) return undefined
  const first = DateTime.makeUnsafe(`${month}-01T00:00:00Z`)
  const inZone = (wall: DateTime.Utc): number =>
    DateTime.toEpochMillis(DateTime.makeZonedUnsafe(wall, { timeZone, adjustForTimeZone: true }))
  return [inZone(first), inZone(DateTime.add(first, { months: 1 }))]
}

export const monthOf = (millis: number, timeZone: string): string =>
  DateTime.formatIsoDate(DateTime.makeZonedUnsafe(millis, { timeZone })).slice(0, 7)

/** No zone is further from UTC. */
export const maxZoneOffsetMs = 14 * 3_600_000

import * as Result from "effect/Result"
import { expect, it } from "vitest"
import { readDate } from "../../src/lib/site/Dates.ts"

const iso = (text, zone?) =>
  Result.match(readDate(text, zone), { onSuccess: ({ instant }) => new Date(instant).toISOString(), onFailure: String })

it.each([
  "2024-03-31",
  "2024-3-31",
  "2024/03/31",
  "2024.03.31",
  "20240331",
  "2024年3月31日",
  " 2024-03-31 ",
  "31/03/2024",
  "3/31/2024",
  "31.03.2024",
  "Mar 31 2024",
  "MARCH 31st, 2024",
  "31 March 2024",
  "31-Mar-2024",
  "2024-03-31T00:00:00.000Z",
  "2024-03-31 09:00:00 +0900",
  "2024-03-30T19:00-05:00",
  "2024-03-31 12:00 AM",
  "Sun, 31 Mar 2024 00:00:00 +0000",
  "Sat, 30 Mar 2024 19:00:00 EST",
  "2024-03-31 01:00:00 +0100 CET",
])("reads %s", (text) => expect(iso(text)).toBe("2024-03-31T00:00:00.000Z"))

it("reads a time without an offset in the site's zone, and keeps the day as written", () => {
  expect(iso("2024-07-01 00:30", "Europe/Berlin")).toBe("2024-06-30T22:30:00.000Z")
  expect(Result.getOrThrow(readDate("2024-07-01T00:30+02:00")).day).toEqual({ year: 2024, month: 7, day: 1 })
})

it.each([
  ["03/04/2026", "day or the month first"],
  ["2023-02-29", "not in the calendar"],
  ["2024-03-31 25:00", "not in the calendar"],
  ["Smarch 3 2024", "not in the calendar"],
  ["2024-03-31 10:00 IST", "ambiguously"],
  ["soon", "not a date"],
])("does not guess at %s", (text, cause) => expect(iso(text)).toContain(cause))

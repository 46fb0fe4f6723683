import { describe, expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import { existsSync, readFileSync } from "node:fs"
import { nextSlots, parseCadence } from "../../src/lib/cron/Cadence.ts"

const cadence = (schedule, zone?) => Result.getOrThrow(parseCadence(schedule, zone))
const next = (schedule, zone, from, count) =>
  nextSlots(cadence(schedule, zone), Date.parse(from), count).map((slot) =>
    new Date(slot).toISOString().replace(".000", ""),
  )
const refusal = (schedule, zone?) => Result.getOrThrow(Result.flip(parseCadence(schedule, zone))).message

describe("a cadence", () => {
  it("reads names, macros and untidy spacing", () => {
    expect(next(" 17  3 * *\tmon ", "UTC", "2027-01-02T00:00:00Z", 1)).toEqual(["2027-01-04T03:17:00Z"])
    expect(next("@daily", "Asia/Kolkata", "2027-01-02T00:00:00Z", 1)).toEqual(["2027-01-02T18:30:00Z"])
  })

  it("says its schedule in words", () => {
    expect(cadence("*/5 * * * *").inWords()).toBe("Every 5 minutes (UTC)")
  })

  it("finds the latest slot, counting the moment itself", () => {
    const hourly = cadence("0 * * * *")
    const noon = Date.parse("2027-01-02T12:00:00Z")
    expect([noon - 1, noon, noon + 1].map((time) => hourly.latest(time))).toEqual([noon - 3_600_000, noon, noon])
  })

  it("says why it refuses an expression", () => {
    expect(refusal("0 0 30 2 *")).toMatch(/can never fire/)
    expect(refusal("* * * * * *")).toMatch(/five fields/)
    expect(refusal("2027-01-01T00:00:00")).toMatch(/five fields/)
    expect(refusal("61 * * * *")).toMatch(/minute: 61/)
    expect(refusal("* * * * *", "Mars/Olympus")).toMatch(/not an IANA time zone/)
  })

  it("agrees with Debian's cron on the public cases, forwards and backwards", ({ skip }) => {
    const file = "../shared/data/cron/next-fire.json"
    skip(!existsSync(file), `${file} is missing`)
    for (const { expr, tz, from, next: expected } of JSON.parse(readFileSync(file, "utf8"))) {
      expect(next(expr, tz, from, expected.length), `${expr} ${tz}`).toEqual(expected)
      const slots = expected.map(Date.parse)
      expect(slots.slice(1).map((slot) => cadence(expr, tz).latest(slot - 1))).toEqual(slots.slice(0, -1))
    }
  })
})

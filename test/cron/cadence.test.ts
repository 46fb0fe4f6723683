import { describe, expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import { existsSync, readFileSync } from "node:fs"
import { dialectNote, nextSlots, parseCadence } from "../../src/lib/cron/Cadence.ts"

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

  it("reads six fields as starting with seconds", () => {
    expect(next("*/5 * * * * *", "UTC", "2027-01-02T00:00:54.999Z", 2)).toEqual([
      "2027-01-02T00:00:55Z",
      "2027-01-02T00:01:00Z",
    ])
    expect(next("10 30 2 * * *", "Europe/Berlin", "2027-01-02T01:30:09Z", 1)).toEqual(["2027-01-02T01:30:10Z"])
    const slot = Date.parse("2027-01-02T00:00:20Z")
    expect([slot - 1, slot, slot + 4999].map((time) => cadence("*/5 * * * * *").latest(time))).toEqual([
      slot - 5000,
      slot,
      slot,
    ])
  })

  it("takes either day field, as the first release did, or both after a +, and points out where schedulers differ", () => {
    const days = (schedule) => next(schedule, "UTC", "2027-01-01T12:00:00Z", 3).map((slot) => slot.slice(5, 10))
    expect([days("0 0 */2 * 1"), days("0 0 */2 * +1")]).toEqual([
      ["01-03", "01-04", "01-05"],
      ["01-11", "01-25", "02-01"],
    ])
    expect([days("0 0 * * 7/2"), days("0 0 * * 0/2")]).toEqual([
      ["01-03", "01-10", "01-17"],
      ["01-02", "01-03", "01-05"],
    ])
    expect(["0 0 */2 * 1", "0 0 * * 7/2"].map(dialectNote)).toEqual([
      expect.stringContaining('"0 0 */2 * +1"'),
      expect.stringContaining("Sunday alone"),
    ])
    for (const plain of ["0 0 */2 * +1", "0 0 1 * 1", "0 0 */2 * *", "0 0 * * */2", "@daily"])
      expect(dialectNote(plain)).toBeUndefined()
  })

  it("says why it refuses an expression", () => {
    expect(refusal("0 0 30 2 *")).toMatch(/can never fire/)
    expect(refusal("* * * * * * *")).toMatch(/five fields/)
    for (const seconds of ["*", "*/4", "*/7", "0,58", "10-12"])
      expect(refusal(`${seconds} * * * * *`)).toMatch(/less than 5 seconds/)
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

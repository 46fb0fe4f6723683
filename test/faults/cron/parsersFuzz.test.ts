import * as Result from "effect/Result"
import * as Toml from "smol-toml"
import { describe, expect, it } from "vitest"
import * as Yaml from "yaml"
import { parseCadence } from "../../../src/lib/cron/Cadence.ts"
import { importJobs } from "../../../src/lib/cron/import/ImportedJobs.ts"
import { readJobsFile } from "../../../src/lib/cron/ReadJobsFile.ts"
import { makeDice } from "../../support/dice.ts"
import { seeds } from "../../support/seeds.ts"
import { withOddPart, withTypo } from "./badInput.ts"

const bounds = [
  [0, 59],
  [0, 23],
  [1, 31],
  [1, 12],
  [0, 6],
]
const minuteMs = 60_000

/** A field, and the numbers that it stands for. */
const drawField = (dice, [least, most]) => {
  const from = least + dice.below(most - least + 1)
  const [to, step] = [from + dice.below(most - from + 1), 1 + dice.below(5)]
  return dice.pick([
    { text: "*", has: () => true },
    { text: "*", has: () => true },
    { text: `*/${step}`, has: (value) => (value - least) % step === 0 },
    { text: `${from}`, has: (value) => value === from },
    { text: `${from},${to}`, has: (value) => value === from || value === to },
    { text: `${from}-${to}/${step}`, has: (value) => value >= from && value <= to && (value - from) % step === 0 },
  ])
}

/** Tries each day, and then each minute. */
const nextByCounting = ([minutes, hours, days, months, weekdays], after: number) => {
  for (let time = (Math.floor(after / minuteMs) + 1) * minuteMs; ; time += minuteMs) {
    const date = new Date(time)
    const matches = [days.has(date.getUTCDate()), weekdays.has(date.getUTCDay())]
    const isDay = days.text === "*" || weekdays.text === "*" ? matches.every(Boolean) : matches.some(Boolean)
    if (!isDay || !months.has(date.getUTCMonth() + 1)) time = date.setUTCHours(23, 59)
    else if (hours.has(date.getUTCHours()) && minutes.has(date.getUTCMinutes())) return time
  }
}

/** Each zone, with a moment at which its clocks change. */
const changes = Object.entries({
  "America/New_York": ["2027-03-14T07:00Z", "2027-11-07T06:00Z"],
  "Australia/Lord_Howe": ["2027-04-03T15:00Z", "2027-10-02T15:30Z"],
  "America/Santiago": ["2027-04-04T03:00Z", "2027-09-05T04:00Z"],
  UTC: ["2028-02-29T00:00Z"],
}).flatMap(([zone, times]) => times.map((time) => [zone, Date.parse(time)] as const))

describe.each(seeds(1))("seed %i", (seed) => {
  it("an expression has the slots that counting finds", () => {
    const dice = makeDice(seed)
    for (let count = 0; count < 300; count++) {
      const fields = bounds.map((each) => drawField(dice, each))
      const schedule = fields.map(({ text }) => text).join(" ")
      const [cadence, after] = [parseCadence(schedule), Date.UTC(2027, 0) + dice.below(2 ** 30) * 60]
      if (Result.isFailure(cadence)) expect(cadence.failure.message, schedule).toMatch(/can never fire/)
      else expect(cadence.success.next(after), `${schedule} after ${after}`).toBe(nextByCounting(fields, after))
    }
  })

  it("a mistyped expression is refused, or has the same slots forwards and backwards as clocks change", () => {
    const dice = makeDice(seed)
    const dates = ["* * *", "* * *", "* * *", "L * *", "15W * *", "* * SUN#1", "* * 0L", "1-7 MAR-NOV 7"]
    for (let count = 0; count < 400; count++) {
      const sound = [drawField(dice, bounds[0]).text, drawField(dice, [0, 5]).text, dice.pick(dates)].join(" ")
      const [schedule, [zone, change]] = [dice.chance(0.6) ? withTypo(dice, sound) : sound, dice.pick(changes)]
      const cadence = Result.getOrUndefined(parseCadence(schedule, zone))
      if (cadence === undefined) continue
      const time = change + dice.below(240 * minuteMs) - 120 * minuteMs
      const [latest, next, place] = [
        cadence.latest(time),
        cadence.next(time),
        `"${schedule}" in ${zone} at ${new Date(time).toISOString()}`,
      ]
      expect(
        [latest <= time, next > time, next % (schedule.trim().split(/\s+/).length === 6 ? 1000 : minuteMs)],
        place,
      ).toEqual([true, true, 0])
      expect([cadence.latest(next), cadence.latest(next - 1), cadence.next(latest)], place).toEqual([
        next,
        latest,
        next,
      ])
      expect(cadence.inWords(), place).not.toMatch(/undefined|NaN/)
    }
  })

  const spoil = (dice, value, write) => {
    const text = Result.getOrElse(
      Result.try(() => write(dice.chance(0.6) ? withOddPart(dice, value) : value)),
      () => "",
    )
    return dice.chance(0.5) ? withTypo(dice, text) : text
  }

  it("a spoiled jobs file is refused with its line, or reads the same when written out again", () => {
    const dice = makeDice(seed)
    const job = {
      id: "a",
      app: "web",
      path: "/a?b",
      schedule: "@daily",
      timezone: "Asia/Tokyo",
      idempotent: true,
      retries: 2,
    }
    const sound = { apps: { web: { concurrency: 2, secretHeaders: { "x-a": "A" } } }, jobs: [job, { ...job, id: "b" }] }
    for (let count = 0; count < 600; count++) {
      const text = spoil(dice, sound, (value) => JSON.stringify(value, null, 2))
      const read = readJobsFile(text)
      if (Result.isFailure(read)) expect(read.failure.message, text).toMatch(/^jobs\.jsonc, line [1-9]\d*: .*\w/s)
      else expect(readJobsFile(JSON.stringify(read.success)), text).toEqual(read)
    }
  })

  it.each([
    [
      "vercel.json",
      JSON.stringify,
      {
        crons: [{ path: "/api/a", schedule: "0 1 * * 1" }],
        schedules: { b: { path: "/b", schedule: "5 * * * *", timezone: "Asia/Tokyo" } },
        functions: { "api/*.ts": { maxDuration: 60 } },
        trailingSlash: false,
      },
    ],
    [
      "wrangler.toml",
      Toml.stringify,
      {
        name: "w",
        triggers: { crons: ["0 1 * * 2-6", "0 0 * * 6L"] },
        env: { production: { triggers: { crons: ["0 0 * * FRI-MON/2"] } } },
      },
    ],
    [
      "daily.yml",
      Yaml.stringify,
      {
        on: { schedule: [{ cron: "*/5 1 * * *" }] },
        jobs: { a: { steps: [{ run: "curl -X POST https://app.test/api/a" }] } },
      },
    ],
  ])("a spoiled %s is refused by name, or imports as a valid jobs file", (name, write, sound) => {
    const dice = makeDice(seed)
    for (let count = 0; count < 300; count++) {
      const text = spoil(dice, sound, write)
      const imported = importJobs([{ name, text }], { app: "web" })
      if (Result.isFailure(imported)) expect(imported.failure.message, text).toMatch(`${name}: `)
      else expect(readJobsFile(JSON.stringify(imported.success.file)), text).toMatchObject({ _tag: "Success" })
    }
  })
})

it.each(["jobs.jsonc", "vercel.json", "wrangler.toml", "daily.yml"])("%s, nested without end, is refused", (name) => {
  const text = `${name.endsWith("toml") ? "a = " : ""}${"[".repeat(20_000)}`
  const read = name === "jobs.jsonc" ? readJobsFile(text) : importJobs([{ name, text }], { app: "web" })
  expect(Result.getOrThrow(Result.flip(read)).message).toContain(name)
})

/**
 * A cron expression in a time zone. Across a change of clocks it follows Debian's cron: a fixed time inside the
 * spring gap fires once, right after the jump; inside the autumn fold, on the first pass; a `*` minute or hour
 * follows the clock. Times are epoch milliseconds.
 */
import { Cron } from "croner"
import * as DateTime from "effect/DateTime"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"

export class InvalidCadence extends Schema.TaggedError<InvalidCadence>()("InvalidCadence", {
  field: Schema.Literals(["schedule", "timezone"]),
  message: Schema.String,
}) {}

export interface Cadence {
  /** The first slot strictly after `time`. */
  next(time: number): number
  /** The last slot at or before `time`. */
  latest(time: number): number
  inWords(): string
}

export const minuteMs = 60_000

export const startOfMinute = (time: number): number => Math.floor(time / minuteMs) * minuteMs

const fromCron = (cron: Cron, timezone: string): Cadence => {
  // Jobs that share an expression ask about the same moment, so the last answers are kept with their ranges.
  let ahead = { from: 0, slot: 0 }
  let behind = { slot: 0, until: 0 }
  let words: string | undefined
  return {
    next: (time) => {
      if (time < ahead.from || time >= ahead.slot) {
        ahead = { from: time, slot: cron.nextRun(new Date(time))?.getTime() ?? Infinity }
      }
      return ahead.slot
    },
    latest: (time) => {
      if (time < behind.slot || time >= behind.until) {
        const until = startOfMinute(time) + minuteMs
        behind = { slot: cron.previousRuns(1, new Date(until))[0]?.getTime() ?? -Infinity, until }
      }
      return behind.slot
    },
    inWords: () =>
      (words ??= `${cron
        .describe()
        ?.replace(/\.$/, "")
        .replace(/^At every/, "Every")} (${timezone})`),
  }
}

const compile = (schedule: string, timezone: string): Result.Result<Cadence, InvalidCadence> => {
  const invalid = (cause: string) => new InvalidCadence({ field: "schedule", message: `"${schedule}" ${cause}` })
  if (timezone !== "UTC" && Option.isNone(DateTime.zoneMakeNamed(timezone))) {
    const message = `"${timezone}" is not an IANA time zone, such as Europe/Berlin`
    return Result.fail(new InvalidCadence({ field: "timezone", message }))
  }
  // Croner reads anything with a colon as a single date.
  if (schedule.includes(":") || (!schedule.startsWith("@") && schedule.split(" ").length !== 5)) {
    return Result.fail(invalid("is not five fields (minute, hour, day, month, weekday) or a macro such as @daily"))
  }
  return Result.try({
    try: () =>
      new Cron(schedule, {
        // An offset spares the zone lookups, which are most of the cost.
        ...(timezone === "UTC" ? { utcOffset: 0 } : { timezone }),
        mode: "5-part",
        sloppyRanges: true,
        fixedTimeRule: "no-wildcard",
      }),
    catch: (error) => invalid(`is not a cron expression: ${String(error).replace(/^.*CronPattern: /, "")}`),
  }).pipe(
    Result.map((cron) => fromCron(cron, timezone)),
    Result.filterOrFail(
      (cadence) => Number.isFinite(cadence.next(Date.UTC(2000, 0))),
      () => invalid("can never fire"),
    ),
  )
}

export const tidySchedule = (schedule: string): string => schedule.trim().replace(/\s+/g, " ")

const compiled = new Map<string, Cadence>()

/** Each distinct expression is compiled once and kept. */
export const parseCadence = (schedule: string, timezone = "UTC"): Result.Result<Cadence, InvalidCadence> => {
  const key = `${timezone} ${schedule}`
  const known = compiled.get(key)
  if (known !== undefined) return Result.succeed(known)
  return Result.tap(compile(tidySchedule(schedule), timezone), (cadence) => compiled.set(key, cadence))
}

/** The first `count` slots strictly after `time`. */
export const nextSlots = (cadence: Pick<Cadence, "next">, time: number, count: number): Array<number> => {
  const slots: Array<number> = []
  for (let slot = cadence.next(time); slots.length < count && slot < Infinity; slot = cadence.next(slot)) {
    slots.push(slot)
  }
  return slots
}

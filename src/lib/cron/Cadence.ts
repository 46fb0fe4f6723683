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

/** The answer for every time in [from, until). */
interface Answer {
  readonly slot: number
  readonly from: number
  readonly until: number
}

/** A review asks about the job's cursor, its open slot, the one after and the present. */
const keptAnswers = 4

/** Each review of a job, and of all that share its expression, asks about the same few moments. */
const remembering = (find: (minute: number) => Answer): ((time: number) => number) => {
  let kept: ReadonlyArray<Answer> = []
  return (time) => {
    for (const { slot, from, until } of kept) if (from <= time && time < until) return slot
    const answer = find(startOfMinute(time))
    kept = [answer, ...kept.slice(0, keptAnswers - 1)]
    return answer.slot
  }
}

const fromCron = (cron: Cron, timezone: string): Cadence => {
  let words: string | undefined
  return {
    next: remembering((from) => {
      const slot = cron.nextRun(new Date(from))?.getTime() ?? Infinity
      return { slot, from, until: slot }
    }),
    latest: remembering((minute) => {
      const until = minute + minuteMs
      const slot = cron.previousRuns(1, new Date(until))[0]?.getTime() ?? -Infinity
      return { slot, from: slot, until }
    }),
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

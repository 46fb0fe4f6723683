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
import { formatInstant } from "../../services/platform/Instant.ts"
import { dayMs, hourMs, minuteMs } from "../platform/Durations.ts"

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
  /** About the shortest time between two slots. */
  readonly intervalMs: number
}

export const startOfMinute = (time: number): number => Math.floor(time / minuteMs) * minuteMs

/** The answer for every time in [from, until). */
interface Answer {
  readonly slot: number
  readonly from: number
  readonly until: number
}

/** A review asks about the job's cursor, its open slot, the one after and the present. */
const keptAnswers = 4

const shortestIntervalSeconds = 5

/** Keeps the newest `size` values. */
const boundedCache = <A>(size: number) => {
  const values = new Map<string, A>()
  return (key: string, make: () => A): A => {
    const known = values.get(key)
    if (known !== undefined) return known
    if (values.size >= size) values.delete(values.keys().next().value ?? "")
    const value = make()
    values.set(key, value)
    return value
  }
}

/** Croner holds over 40 KB for each expression and compiles one in about 30 µs, so few are kept. */
const compiled = boundedCache<Cron>(64)

const cronOf = (schedule: string, timezone: string): Cron =>
  compiled(
    `${timezone} ${schedule}`,
    () =>
      new Cron(schedule, {
        // An offset spares the zone lookups, which are most of the cost.
        ...(timezone === "UTC" ? { utcOffset: 0 } : { timezone }),
        mode: hasSeconds(schedule) ? "6-part" : "5-part",
        sloppyRanges: true,
        fixedTimeRule: "no-wildcard",
      }),
  )

const hasSeconds = (schedule: string): boolean => schedule.split(" ").length === 6

const recall = (answers: ReadonlyArray<Answer>, time: number): Answer | undefined =>
  answers.find(({ from, until }) => from <= time && time < until)

/** A class, since a jobs file can hold 20,000 of these and closures would triple their size. */
class Recurring implements Cadence {
  readonly #schedule: string
  readonly #timezone: string
  readonly #stepMs: number
  #intervalMs: number | undefined
  #nexts: ReadonlyArray<Answer> = []
  #latests: ReadonlyArray<Answer> = []

  constructor(schedule: string, timezone: string) {
    this.#schedule = schedule
    this.#timezone = timezone
    this.#stepMs = hasSeconds(schedule) ? 1000 : minuteMs
  }

  get intervalMs(): number {
    return (this.#intervalMs ??= Result.getOrThrow(intervalOf(this.#schedule)))
  }

  next(time: number): number {
    const known = recall(this.#nexts, time)
    if (known) return known.slot
    const from = Math.floor(time / this.#stepMs) * this.#stepMs
    const slot = cronOf(this.#schedule, this.#timezone).nextRun(new Date(from))?.getTime() ?? Infinity
    this.#nexts = [{ slot, from, until: slot }, ...this.#nexts.slice(0, keptAnswers - 1)]
    return slot
  }

  latest(time: number): number {
    const known = recall(this.#latests, time)
    if (known) return known.slot
    const until = (Math.floor(time / this.#stepMs) + 1) * this.#stepMs
    const slot = cronOf(this.#schedule, this.#timezone).previousRuns(1, new Date(until))[0]?.getTime() ?? -Infinity
    this.#latests = [{ slot, from: slot, until }, ...this.#latests.slice(0, keptAnswers - 1)]
    return slot
  }

  inWords(): string {
    const words = cronOf(this.#schedule, this.#timezone).describe() ?? ""
    return `${words.replace(/\.$/, "").replace(/^At every/, "Every")} (${this.#timezone})`
  }
}

const gaps = boundedCache<Result.Result<number, string>>(2000)

/** The shortest time between two of an expression's first `count` slots. */
const gapOf = (schedule: string, count: number): Result.Result<number, string> =>
  gaps(schedule, () =>
    Result.try({
      try: () =>
        cronOf(schedule, "UTC")
          .nextRuns(count, new Date(Date.UTC(2000, 0)))
          .map(Number),
      catch: (error) => `is not a cron expression: ${String(error).replace(/^.*CronPattern: /, "")}`,
    }).pipe(
      Result.filterOrFail(
        (slots) => slots.length > 0,
        () => "can never fire",
      ),
      Result.map((slots) => Math.min(...slots.slice(1).map((slot, index) => slot - slots[index]!))),
    ),
  )

/**
 * Also checks the expression, which is valid in every zone or in none. It goes part by part, since a million distinct
 * schedules have few distinct minutes or hours, and so need no compiling here.
 */
const intervalOf = (schedule: string): Result.Result<number, string> => {
  const fields = schedule.split(" ")
  // Croner reads anything with a colon as a single date.
  if (schedule.startsWith("@") && !schedule.includes(":")) return gapOf(schedule, 3)
  if (schedule.includes(":") || fields.length < 5 || fields.length > 6) {
    return Result.fail(
      "is not five fields (minute, hour, day, month, weekday), six with seconds first, or a macro such as @daily",
    )
  }
  const [second, minute, hour, ...date] = fields.length === 6 ? fields : ["0", ...fields]
  const parts = Result.all([
    gapOf(`${second} * * * * *`, 61),
    gapOf(`0 ${minute} * * * *`, 61),
    gapOf(`0 0 ${hour} * * *`, 25),
    gapOf(`0 0 0 ${date.join(" ")}`, 3),
  ])
  return Result.flatMap(parts, ([seconds, minutes, hours, days]) =>
    seconds < shortestIntervalSeconds * 1000
      ? Result.fail(`has slots less than ${shortestIntervalSeconds} seconds apart`)
      : Result.succeed(seconds < minuteMs ? seconds : minutes < hourMs ? minutes : hours < dayMs ? hours : days),
  )
}

export const tidySchedule = (schedule: string): string => schedule.trim().replace(/\s+/g, " ")

const cadences = boundedCache<Cadence>(2000)

/** A single call's `schedule` is its time in ISO 8601. */
export const singleCallAt = (schedule: string): number | undefined =>
  schedule.includes(":") ? Date.parse(schedule) : undefined

/** For a schedule that has been checked. Jobs with the same one share its remembered answers. */
export const cadenceOf = (schedule: string, timezone: string): Cadence => {
  const at = singleCallAt(schedule)
  if (at === undefined)
    return cadences(`${timezone} ${schedule}`, () => new Recurring(tidySchedule(schedule), timezone))
  return {
    next: (time) => (time < at ? at : Infinity),
    latest: (time) => (time < at ? -Infinity : at),
    inWords: () => `Once, at ${formatInstant(at)}`,
    intervalMs: Infinity,
  }
}

export const parseCadence = (schedule: string, timezone = "UTC"): Result.Result<Cadence, InvalidCadence> => {
  if (timezone !== "UTC" && Option.isNone(DateTime.zoneMakeNamed(timezone))) {
    const message = `"${timezone}" is not an IANA time zone, such as Europe/Berlin`
    return Result.fail(new InvalidCadence({ field: "timezone", message }))
  }
  const tidy = tidySchedule(schedule)
  return Result.mapBoth(intervalOf(tidy), {
    onSuccess: () => cadenceOf(tidy, timezone),
    onFailure: (cause) => new InvalidCadence({ field: "schedule", message: `"${tidy}" ${cause}` }),
  })
}

/** Schedulers disagree on a few forms. This says how Pawl reads one, and how to write the other reading. */
export const dialectNote = (schedule: string): string | undefined => {
  const fields = tidySchedule(schedule).split(" ")
  const [day = "*", , weekday = "*"] = fields.length < 5 ? [] : fields.slice(-3)
  if (/(^|[,+])7\/\d/.test(weekday)) {
    return `In "${schedule}" a step from weekday 7 is Sunday alone. To step through the week, start it from 0.`
  }
  const areBothRestricted = [day, weekday].every((field) => field !== "*" && field !== "?")
  if (!areBothRestricted || weekday.startsWith("+") || !(day.startsWith("*") || weekday.startsWith("*")))
    return undefined
  const both = fields.with(-1, `+${weekday}`).join(" ")
  return `"${schedule}" fires when either day field matches, where Vixie cron would need both. For both, write "${both}".`
}

/** The first `count` slots strictly after `time`. */
export const nextSlots = (cadence: Pick<Cadence, "next">, time: number, count: number): Array<number> => {
  const slots: Array<number> = []
  for (let slot = cadence.next(time); slots.length < count && slot < Infinity; slot = cadence.next(slot)) {
    slots.push(slot)
  }
  return slots
}

/** Cloudflare's cron triggers. It counts weekdays from 1 for Sunday, so its `1-5` is not anyone else's. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { tidySchedule } from "../Cadence.ts"
import { decodeConfig, type Dialect } from "./Trigger.ts"

const Worker = Schema.Struct({
  name: Schema.optionalKey(Schema.String),
  triggers: Schema.optionalKey(Schema.Struct({ crons: Schema.optionalKey(Schema.Array(Schema.String)) })),
})
const Config = Schema.Struct({ ...Worker.fields, env: Schema.optionalKey(Schema.Record(Schema.String, Worker)) })

const days = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]

/** Names mean the same in every dialect. `sunday` is the number that the field gives to Sunday. */
const nameDays = (field: string, sunday: 0 | 1): string | undefined => {
  const indexOf = (day: string) =>
    /^\d$/.test(day) && Number(day) <= 7 ? (Number(day) - sunday) % 7 : days.indexOf(day)
  const parts = field.split(",").map((part) => {
    if (part === "L") return "SAT"
    if (part.startsWith("*")) return part
    const [, from = "", to, step, nth] =
      /^(\d|[A-Z]{3})(?:(?:-(\d|[A-Z]{3}))?(?:\/([1-7]))?|(L|#[1-5]))$/.exec(part) ?? []
    const [first, last] = [indexOf(from), to === undefined ? (step ? 6 : indexOf(from)) : indexOf(to)]
    if (first < 0 || last < 0) return undefined
    if (nth !== undefined) return `${days[first]}${nth === "L" ? "#L" : nth}`
    if (step === undefined && first < last) return `${days[first]}-${days[last]}`
    // A range may wrap around the end of the week, which other dialects do not allow.
    const span = from === "0" && to === "7" ? 6 : (last - first + 7) % 7
    const offsets = Array.from({ length: span + 1 }, (_, offset) => offset)
    return offsets
      .filter((offset) => offset % Number(step ?? 1) === 0)
      .map((offset) => days[(first + offset) % 7])
      .join(",")
  })
  return parts.includes(undefined) ? undefined : parts.join(",")
}

const translate = (written: string): { readonly schedule: string; readonly note?: string } | undefined => {
  const fields = tidySchedule(written).split(" ")
  const weekdays = fields[4]?.toUpperCase()
  if (weekdays === undefined || fields.length > 5) return undefined
  const hasZero = /(?:^|[,-])0/.test(weekdays)
  const named = nameDays(weekdays, hasZero ? 0 : 1)
  if (named === undefined) return undefined
  const schedule = [...fields.slice(0, 4), named].join(" ")
  if (hasZero)
    return {
      schedule,
      note: `Cloudflare refuses weekday 0, so "${written}" has never run there. It was read as ${named}.`,
    }
  if (!/(?:^|[,-])\d/.test(weekdays)) return { schedule }
  return {
    schedule,
    note: `on Cloudflare 1 is Sunday, so weekday ${weekdays} is ${named}. Check that this is what was meant.`,
  }
}

export const wrangler: Dialect = (parsed, { stem }) =>
  Result.gen(function* () {
    const { env = {}, ...top } = yield* decodeConfig(Config, parsed)
    const workers = [
      ["", top],
      ...Object.entries(env).map(([name, worker]) => [`env.${name}.`, worker] as const),
    ] as const
    const scheduled = workers.filter(([, worker]) => worker.triggers?.crons?.length)
    // Environments are separate deployments: taking them all would run staging's schedule against production.
    const [prefix, worker] =
      scheduled.find(([name]) => /^env\.prod(?:uction)?\.$/.test(name)) ?? scheduled[0] ?? workers[0]
    const notes = scheduled.flatMap(([other]) =>
      other === prefix ? [] : `${other}triggers was left out in favour of ${prefix}triggers.`,
    )
    const triggers = []
    for (const [index, written] of (worker.triggers?.crons ?? []).entries()) {
      const place = `${prefix}triggers.crons[${index}]`
      const translated = translate(written)
      if (translated === undefined)
        return yield* Result.fail(`${place}: "${written}" is not five fields that end in weekdays`)
      if (translated.note !== undefined) notes.push(`${place}: ${translated.note}`)
      triggers.push({ place, name: top.name ?? stem, schedule: translated.schedule, scheduler: "Cron Triggers" })
    }
    return { triggers, notes }
  })

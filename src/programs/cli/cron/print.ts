import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Output, type Tone } from "../../../services/cli/Output.ts"
import { MaintenanceWindow } from "../../../services/cron/Holds.ts"
import type { Outcome, Owner, Run } from "../../../services/cron/Run.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"

/** Under `--json` the value is printed as the API has it, with its times in ISO 8601. */
export const show = <A, I>(schema: Schema.Codec<A, I>, value: A, text: string): Effect.Effect<void, never, Output> =>
  Output.use(({ isJson, result }) => result(isJson && Schema.encodeSync(schema)(value), text))

export const schedulerLabel = (owner: Owner, { otherScheduler }: { readonly otherScheduler: string }): string =>
  owner === "vercel" ? otherScheduler.toLowerCase() : owner

export const shortTime = (time: number): string => `${formatInstant(time).slice(0, 19).replace("T", " ")}Z`

export const nextSlotOf = ({ nextSlot }: { readonly nextSlot: number | null }): string =>
  nextSlot === null ? "It has no further slot." : `Its next slot is ${shortTime(nextSlot)}.`

export const shortDuration = (millis: number | null): string => {
  if (millis === null) return ""
  const size = Math.abs(millis)
  return size < 1000
    ? `${millis} ms`
    : size < 120_000
      ? `${(millis / 1000).toFixed(1)} s`
      : `${Math.round(millis / 60_000)} min`
}

export const outcomeTones: Record<Outcome, Tone> = {
  running: "strong",
  ok: "good",
  failed: "bad",
  unknown: "warning",
  skipped: "faint",
  missed: "warning",
}

/** The lines that show what a failed run answered or threw, if that was kept. */
export const outputOf = ({ slot, output }: Pick<Run, "slot" | "output">): Array<string> =>
  output === undefined ? [] : ["", `The output of slot ${shortTime(slot)}:`, output.replace(/^/gm, "  ")]

const shownLines = 20

/** For a list that may have a line for each of a million jobs. */
export const firstLines = (lines: ReadonlyArray<string>): string =>
  [
    ...lines.slice(0, shownLines),
    ...(lines.length > shownLines ? [`And ${lines.length - shownLines} more.`] : []),
  ].join("\n")

const caughtUp = { none: "", latest: " The latest slot runs afterwards.", all: " Its slots run afterwards." }

export const windowInWords = ({ id, app, job, from, until, catchUp, note, by }: MaintenanceWindow): string =>
  `Maintenance of ${job ?? (app ? `the app ${app}` : "every app")} from ${shortTime(from)} until ${shortTime(until)}, by ${by}${note ? ` (${note})` : ""}.${caughtUp[catchUp]}\n  pawl cron maintenance --end ${id}`

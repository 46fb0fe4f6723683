import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { countedJobs } from "../../../lib/cron/views/Outages.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Overview } from "../../../services/cron/api/Views.ts"
import type { Outcome } from "../../../services/cron/Run.ts"
import { switchFlag } from "../flags.ts"
import { listJobs, prefixFlag } from "./control.ts"
import { outcomeTones, schedulerLabel, shortTime, show, windowInWords } from "./print.ts"

const listedByDefault = 40
/** As many as a jobs file can hold. */
const listedAsJson = 20_000

const marks: Record<Outcome, string> = { running: ">", ok: "+", failed: "x", unknown: "?", skipped: "-", missed: "!" }
const severityTones = { critical: "bad", warning: "warning", notice: "faint" } as const

const render = ({ paint, table }: Output["Service"], overview: Overview): string => {
  const { counts, problems, advice, outages, faults, jobs } = overview
  const attention = jobs.flatMap(({ id, attention }) =>
    attention
      ? `${paint(severityTones[attention.severity], id)}: ${attention.message}\n  ${paint("strong", attention.command)}`
      : [],
  )
  const rows = jobs.map((job) => [
    job.id,
    schedulerLabel(job.owner, job),
    job.status,
    job.recent
      .map(({ outcome }) => paint(outcomeTones[outcome], marks[outcome]))
      .reverse()
      .join(""),
    job.schedule ?? "once",
    job.nextSlot === null ? "" : shortTime(job.nextSlot),
  ])
  const legend = Object.entries(marks).map(([outcome, mark]) => `${mark} ${outcome}`)
  const isWell = counts.attention === 0 && problems.length === 0 && outages.length === 0
  return [
    [
      isWell
        ? paint("good", "Nothing needs attention.")
        : `Jobs that need attention: ${counts.attention} of ${counts.jobs}.`,
      ...problems.map((problem) => paint("bad", `${problem}.`)),
      ...outages.map(
        ({ message, until, command }) => `${paint(until ? "warning" : "bad", message)}\n  ${paint("strong", command)}`,
      ),
      ...(faults.jobs > 0
        ? [`${countedJobs(faults)} had missed, failed or unknown slots in the last day: pawl cron faults`]
        : []),
    ].join("\n"),
    overview.windows.map(windowInWords).join("\n"),
    attention.join("\n"),
    rows.length === 0
      ? counts.jobs === 0
        ? "There are no jobs yet."
        : "No job has that prefix."
      : `${table(["Job", "Owner", "Status", "Recent", "Schedule", "Next"], rows)}\n${paint("faint", legend.join("  "))}`,
    jobs.length < counts.matching ? `${counts.matching - jobs.length} more: add --all.` : "",
    advice.map((line) => paint("faint", line)).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n")
}

export const status = Command.make(
  "status",
  { all: switchFlag("all", `List every job, not only the first ${listedByDefault}`), prefix: prefixFlag },
  Effect.fnUntraced(function* ({ all, prefix }) {
    const output = yield* Output
    const most = all ? Infinity : output.isJson ? listedAsJson : listedByDefault
    const overview = yield* listJobs({ prefix: Option.getOrUndefined(prefix) }, most)
    yield* show(Overview, overview, render(output, overview))
  }),
).pipe(Command.withDescription("Show what needs attention, and the command that mends it"))

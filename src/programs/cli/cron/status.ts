import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Output } from "../../../services/cli/Output.ts"
import { Overview } from "../../../services/cron/api/Views.ts"
import type { Outcome } from "../../../services/cron/Run.ts"
import { switchFlag } from "../flags.ts"
import { cronClient, everyJob } from "./control.ts"
import { outcomeTones, shortTime, show } from "./print.ts"

const listedByDefault = 40

const marks: Record<Outcome, string> = { running: ">", ok: "+", failed: "x", unknown: "?", skipped: "-", missed: "!" }
const severityTones = { critical: "bad", warning: "warning", notice: "faint" } as const

const render = ({ paint, table }: Output["Service"], overview: Overview): string => {
  const { counts, problems, advice, jobs } = overview
  const attention = jobs.flatMap(({ id, attention }) =>
    attention
      ? `${paint(severityTones[attention.severity], id)}: ${attention.message}\n  ${paint("strong", attention.command)}`
      : [],
  )
  const rows = jobs.map((job) => [
    job.id,
    job.owner,
    job.status,
    job.recent
      .map(({ outcome }) => paint(outcomeTones[outcome], marks[outcome]))
      .reverse()
      .join(""),
    job.schedule,
    shortTime(job.nextSlot),
  ])
  const legend = Object.entries(marks).map(([outcome, mark]) => `${mark} ${outcome}`)
  const isWell = counts.attention === 0 && problems.length === 0
  return [
    [
      isWell
        ? paint("good", "Nothing needs attention.")
        : `Jobs that need attention: ${counts.attention} of ${counts.jobs}.`,
      ...problems.map((problem) => paint("bad", `${problem}.`)),
    ].join("\n"),
    attention.join("\n"),
    rows.length === 0
      ? "The jobs file has no jobs."
      : `${table(["Job", "Owner", "Status", "Recent", "Schedule", "Next"], rows)}\n${paint("faint", legend.join("  "))}`,
    jobs.length < counts.jobs ? `${counts.jobs - jobs.length} more: add --all.` : "",
    advice.map((line) => paint("faint", line)).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n")
}

export const status = Command.make(
  "status",
  { all: switchFlag("all", `List every job, not only the first ${listedByDefault}`) },
  Effect.fnUntraced(function* ({ all }) {
    const output = yield* Output
    const firstPage = Effect.flatMap(cronClient, ({ jobs }) => jobs.overview({ query: { limit: listedByDefault } }))
    const overview = yield* all || output.isJson ? everyJob : firstPage
    yield* show(Overview, overview, render(output, overview))
  }),
).pipe(Command.withDescription("Show what needs attention, and the command that mends it"))

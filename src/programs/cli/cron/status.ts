import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Output } from "../../../services/cli/Output.ts"
import { Overview } from "../../../services/cron/api/Views.ts"
import type { Outcome } from "../../../services/cron/Run.ts"
import { switchFlag } from "../flags.ts"
import { everyJob } from "./control.ts"
import { outcomeTones, shortTime, show } from "./print.ts"

const listedByDefault = 40

const marks: Record<Outcome, string> = { running: ">", ok: "+", failed: "x", unknown: "?", skipped: "-", missed: "!" }
const severityTones = { critical: "bad", warning: "warning", notice: "faint" } as const

const render = ({ paint, table }: Output["Service"], overview: Overview, all: boolean): string => {
  const { counts, problems, advice, jobs } = overview
  const listed = all ? jobs : jobs.slice(0, listedByDefault)
  const attention = listed.flatMap(({ id, attention }) =>
    attention
      ? `${paint(severityTones[attention.severity], id)}: ${attention.message}\n  ${paint("strong", attention.command)}`
      : [],
  )
  const rows = listed.map((job) => [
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
    listed.length < jobs.length ? `${jobs.length - listed.length} more: add --all.` : "",
    advice.map((line) => paint("faint", line)).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n")
}

export const status = Command.make(
  "status",
  { all: switchFlag("all", `List every job, not only the first ${listedByDefault}`) },
  Effect.fnUntraced(function* ({ all }) {
    const overview = yield* everyJob
    yield* show(Overview, overview, render(yield* Output, overview, all))
  }),
).pipe(Command.withDescription("Show what needs attention, and the command that mends it"))

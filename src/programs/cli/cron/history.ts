import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Output } from "../../../services/cli/Output.ts"
import { Audit, History } from "../../../services/cron/api/Views.ts"
import { countFlag, timeFlag } from "../flags.ts"
import { cronClient, jobArgument } from "./control.ts"
import { outcomeTones, outputOf, schedulerLabel, shortDuration, shortTime, show } from "./print.ts"

export const history = Command.make(
  "history",
  {
    job: jobArgument,
    limit: countFlag("limit", "How many slots", 50, 2000),
    before: Flag.optional(timeFlag("before", "Only slots before this time")),
  },
  Effect.fnUntraced(function* ({ job, limit, before }) {
    const { paint, table } = yield* Output
    const query = { limit, before: Option.getOrUndefined(before) }
    const page = yield* (yield* cronClient).jobs.history({ params: { job }, query })
    const rows = page.runs.map((run) => [
      shortTime(run.slot),
      paint(outcomeTones[run.outcome], run.outcome),
      [
        run.scheduler && schedulerLabel(run.scheduler, page),
        run.trigger !== "schedule" && run.trigger,
        run.attempts > 1 && `${run.attempts} attempts`,
      ]
        .filter(Boolean)
        .join(", "),
      shortDuration(run.latenessMs),
      shortDuration(run.durationMs),
      [run.cause, run.report?.replace(/\s+/g, " ")].filter(Boolean).join(". "),
    ])
    const headings = ["Slot", "Outcome", "By", "Late", "Took", "Cause and report"]
    const failed = page.runs.find(({ output }) => output !== undefined)
    const text = [table(headings, rows), ...(failed ? outputOf(failed) : [])].join("\n")
    yield* show(History, page, rows.length === 0 ? `${job} has no runs yet.` : text)
  }),
).pipe(Command.withDescription("List what became of a job's slots, newest first"))

export const audit = Command.make(
  "audit",
  { job: Argument.optional(jobArgument), limit: countFlag("limit", "How many actions", 50, 1000) },
  Effect.fnUntraced(function* ({ job, limit }) {
    const { table } = yield* Output
    const page = yield* (yield* cronClient).jobs.audit({ query: { job: Option.getOrUndefined(job), limit } })
    const rows = page.records.map((each) => [shortTime(each.at), each.operator, each.action, each.job, each.detail])
    yield* show(
      Audit,
      page,
      rows.length === 0 ? "No actions yet." : table(["Time", "Who", "Action", "Job", "Detail"], rows),
    )
  }),
).pipe(Command.withDescription("List what operators have done, newest first"))

import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { stopsInWords } from "../../../lib/cron/views/Stops.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { type JobDetail, JobSummary } from "../../../services/cron/api/Views.ts"
import { switchFlag } from "../flags.ts"
import { cronClient, cronClientWith, jobArgument } from "./control.ts"
import { nextSlotOf, outputOf, shortTime, show } from "./print.ts"

const guide = (job: string, { run, checklist, drainDeadline }: NonNullable<JobDetail["operation"]>): string =>
  [
    `Slot ${shortTime(run.slot)} of ${job} is ${run.outcome}${run.cause ? `: ${run.cause}` : ""}.`,
    ...(run.report ? [`Its report: ${run.report}`] : []),
    ...outputOf(run),
    "",
    ...checklist.map((line) => `- ${line}`),
    "",
    `Then, from ${shortTime(drainDeadline)}, say what you found:`,
    `  pawl cron resolve ${job} --note "..." [--outcome ok|failed]`,
  ].join("\n")

export const resolve = Command.make(
  "resolve",
  {
    job: jobArgument,
    note: Flag.String("note").pipe(
      Flag.withDescription("What you checked. Without it, you get the checklist"),
      Flag.optional,
    ),
    outcome: Flag.Literals("outcome", ["ok", "failed"]).pipe(
      Flag.withDescription("What the run came to, if you know"),
      Flag.optional,
    ),
    keepStopped: switchFlag("keep-stopped", "Leave the job stopped afterwards"),
  },
  Effect.fnUntraced(function* ({ job, note, outcome, keepStopped }) {
    const { operation, attention, revision } = yield* (yield* cronClient).jobs.detail({ params: { job } })
    if (operation === null) {
      const hint = attention ? ` ${attention.message} Run: ${attention.command}` : ""
      return yield* new CommandFailed({ message: `${job} has no operation to resolve.${hint}` })
    }
    if (Option.isNone(note)) return yield* new CommandFailed({ message: guide(job, operation) })
    const found = Option.isSome(outcome) ? { outcome: outcome.value } : {}
    const payload = { id: operation.id, note: note.value, ...(keepStopped && { resume: false }), ...found }
    const { jobs } = yield* cronClientWith({ seen: revision })
    const done = yield* jobs.resolve({ params: { job }, payload })
    const next = done.job.gateStopped
      ? `${stopsInWords(done.job.stops)} It stays so until: pawl cron resume ${job}`
      : nextSlotOf(done.job)
    yield* show(JobSummary, done.job, `Resolved slot ${shortTime(operation.run.slot)} of ${job}. ${next}`)
  }),
).pipe(Command.withDescription("Walk through a failed or unknown run, clear it, and resume the job"))

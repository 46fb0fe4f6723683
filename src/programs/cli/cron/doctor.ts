import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { yesFlag } from "../../../services/cli/Confirmation.ts"
import { Output, type Tone } from "../../../services/cli/Output.ts"
import { Diagnosis, Shadow, type ShadowJob } from "../../../services/cron/api/Views.ts"
import { chosenJobs, cronClient, jobArgument } from "./control.ts"
import { shortDuration, show } from "./print.ts"

const Diagnoses = Schema.Struct({ ok: Schema.Boolean, jobs: Schema.Array(Diagnosis) })

const optionalJob = {
  job: Argument.optional(Argument.withDescription(jobArgument, "The job's id; every job of the file by default")),
}

export const probeFlag = Flag.withDescription(
  yesFlag,
  "Also probe routes where no fence is known. One that checks no bearer will run",
)

export const doctor = Command.make(
  "doctor",
  { ...optionalJob, yes: probeFlag },
  Effect.fnUntraced(function* ({ job, yes }) {
    const { paint } = yield* Output
    const { handover } = yield* cronClient
    const ids = yield* chosenJobs({ job, all: Option.isNone(job) })
    const jobs = yield* Effect.forEach(ids, (job) => handover.doctor({ params: { job }, query: { probe: yes } }), {
      concurrency: 4,
    })
    const lines = jobs.map(({ job, cause, message, fix }) =>
      cause === null
        ? `${paint("good", "ok")} ${job}: ${message}`
        : `${paint(cause === "untried" ? "warning" : "bad", cause)} ${job}: ${message}\n  ${fix}`,
    )
    const warnings = [...new Set(jobs.flatMap(({ warnings }) => warnings))].map((line) => paint("warning", line))
    const ill = jobs.filter(({ ok }) => !ok)
    yield* show(Diagnoses, { ok: ill.length === 0, jobs }, [...lines, ...warnings].join("\n"))
    const causes = [...new Set(ill.map(({ cause }) => cause))].join(", ")
    if (ill.length > 0)
      return yield* new CommandFailed({ message: `${ill.length} of ${jobs.length} did not pass: ${causes}.` })
  }),
).pipe(Command.withDescription("Check jobs end to end"))

const verdictTones: Record<ShadowJob["verdict"], Tone> = {
  match: "good",
  gaps: "warning",
  drift: "bad",
  silent: "bad",
  waiting: "faint",
  "handed-over": "faint",
}

export const shadow = Command.make(
  "shadow",
  optionalJob,
  Effect.fnUntraced(function* ({ job }) {
    const { paint, table } = yield* Output
    const report = yield* (yield* cronClient).handover.shadow({ query: { job: Option.getOrUndefined(job) } })
    const rows = report.jobs.map((each) => [
      each.job,
      paint(verdictTones[each.verdict], each.verdict),
      `${each.arrived} of ${each.expected}`,
      shortDuration(each.maxLatenessMs),
      each.message,
    ])
    yield* show(
      Shadow,
      report,
      rows.length === 0 ? "No job is fenced." : table(["Job", "Verdict", "Called", "Late by up to", ""], rows),
    )
    if (!report.ok)
      return yield* new CommandFailed({
        message: ["The other scheduler and the jobs file do not agree.", ...report.strays].join("\n"),
      })
  }),
).pipe(Command.withDescription("Compare the calls that Vercel makes with the jobs file"))

import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { JobSummary } from "../../../services/cron/api/Views.ts"
import { withAdvice } from "./advice.ts"
import { chosenJobs, cronClient, jobOrAll } from "./control.ts"
import { shortTime, show } from "./print.ts"

const options = {
  ...jobOrAll,
  note: Flag.String("note").pipe(Flag.withDescription("The reason, for the audit trail"), Flag.optional),
}

const Changed = Schema.Struct({ jobs: Schema.Array(JobSummary) })

/** `stop --all` is for emergencies, and the ledger commits what arrives together in one write. */
const concurrency = 32

/** One job that refuses does not keep the others as they were. */
const change = (action: "stop" | "resume", say: (job: JobSummary) => string) =>
  Effect.fnUntraced(function* ({ note, ...chosen }: Command.Command.Config.Infer<typeof options>) {
    const client = yield* cronClient
    const query = { scope: "all", note: Option.getOrUndefined(note) } as const
    const answerOf = (job: string) =>
      client.jobs[action]({ params: { job }, query }).pipe(
        Effect.map((done) => done.job),
        Effect.catchTag("Conflict", ({ message, reason }) => Effect.succeed(withAdvice(job, message, reason))),
      )
    const answers = yield* Effect.forEach(yield* chosenJobs(chosen), answerOf, { concurrency })
    const refusals = answers.filter((answer) => typeof answer === "string")
    const jobs = answers.filter((answer) => typeof answer !== "string")
    if (jobs.length > 0 || refusals.length === 0) yield* show(Changed, { jobs }, jobs.map(say).join("\n"))
    if (refusals.length > 0) return yield* new CommandFailed({ message: refusals.join("\n") })
  })

export const stop = Command.make(
  "stop",
  options,
  change(
    "stop",
    ({ id, status }) => `${id} is stopped.${status === "running" ? " The run under way will go on." : ""}`,
  ),
).pipe(Command.withDescription("Keep a job from starting under either scheduler"))

export const resume = Command.make(
  "resume",
  options,
  change("resume", ({ id, nextSlot }) => `${id} is resumed. Its next slot is ${shortTime(nextSlot)}.`),
).pipe(Command.withDescription("Clear a stop or an open breaker, at gate and ledger"))

/** The commands that take one job, a prefix or every job. */
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { counted } from "../../../lib/platform/Counted.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Progress } from "../../../services/cli/Progress.ts"
import { BulkResult, JobSummary } from "../../../services/cron/api/Views.ts"
import { switchFlag } from "../flags.ts"
import { withAdvice } from "./advice.ts"
import { cronClient, jobOrAll, prefixFlag } from "./control.ts"
import { nextSlotOf, show } from "./print.ts"

const options = {
  job: jobOrAll.job,
  prefix: prefixFlag,
  note: Flag.String("note").pipe(Flag.withDescription("The reason, for the audit trail"), Flag.optional),
}

type Options = Command.Command.Config.Infer<typeof options> & { readonly all?: boolean }

/** `count` includes the run-time jobs under a prefix, which are not listed. */
const Changed = Schema.Struct({ jobs: Schema.Array(JobSummary), count: Schema.Int })

const pastTense = { stop: "stopped", resume: "resumed", delete: "deleted" }

const reachOfAll = {
  stop: "Each job that is made from now on starts stopped, until `resume --all`.",
  resume: "This undoes only `stop --all`. A job that was stopped in another way stays so: name it, or pass --prefix.",
}

/** One job that refuses does not keep the others as they were. */
const change = (action: keyof typeof pastTense, say: (job: JobSummary) => string) =>
  Effect.fnUntraced(function* ({ job, prefix, all, note }: Options) {
    const client = yield* cronClient
    const choices = [Option.map(job, (id) => ({ ids: [id] })), Option.map(prefix, (prefix) => ({ prefix }))]
    const [chosen, ...others] = [...choices.flatMap(Option.toArray<object>), ...(all ? [{ prefix: "" }] : [])]
    if (chosen === undefined || others.length > 0 || Option.contains(prefix, "")) {
      return yield* new CommandFailed({
        message: `Name one job, or pass --prefix${all === undefined ? "" : " or --all"}.`,
      })
    }
    const request = { action, ...chosen, ...(Option.isSome(note) && { note: note.value }) }
    const [jobs, refusals]: [Array<JobSummary>, Array<string>] = [[], []]
    let count = 0
    yield* Effect.scoped(
      Effect.gen(function* () {
        const bar = yield* (yield* Progress).bar
        for (let after: string | null | undefined; after !== null;) {
          const page: BulkResult = yield* client.jobs.bulk({ payload: { ...request, ...(after && { after }) } })
          jobs.push(...page.jobs)
          refusals.push(...page.refused.map(({ id, message, reason }) => withAdvice(id, message, reason)))
          refusals.push(...page.missing.map((id) => `There is no job "${id}".`))
          count += page.count
          after = page.next
          if (after) yield* bar.update({ label: `${counted(count, "job")} ${pastTense[action]}` })
        }
      }),
    )
    const unlisted =
      count > jobs.length || count === 0
        ? [`${counted(count - jobs.length, "run-time job")} ${pastTense[action]}.`]
        : []
    const reach = all && action !== "delete" ? [reachOfAll[action]] : []
    if (count > 0 || refusals.length === 0)
      yield* show(Changed, { jobs, count }, [...jobs.map(say), ...unlisted, ...reach].join("\n"))
    if (refusals.length > 0) return yield* new CommandFailed({ message: refusals.join("\n") })
  })

const goesOn = ({ status }: JobSummary): string => (status === "running" ? " The run under way will go on." : "")

export const stop = Command.make(
  "stop",
  { ...options, all: jobOrAll.all },
  change("stop", (job) => `${job.id} is stopped.${goesOn(job)}`),
).pipe(Command.withDescription("Keep a job from starting under either scheduler"))

export const resume = Command.make(
  "resume",
  { ...options, all: switchFlag("all", "Undo `stop --all`, and no other stop") },
  change("resume", (job) => `${job.id} is resumed. ${nextSlotOf(job)}`),
).pipe(Command.withDescription("Clear a stop or an open breaker, at gate and ledger"))

export const deleteJobs = Command.make(
  "delete",
  { job: options.job, prefix: options.prefix, yes: yesFlag },
  Effect.fnUntraced(function* ({ yes, ...chosen }) {
    if (Option.isSome(chosen.prefix)) {
      const query = { prefix: chosen.prefix.value, source: "api", limit: 0 } as const
      const { counts } = yield* (yield* cronClient).jobs.overview({ query })
      yield* (yield* Confirmation).confirm(`Delete ${counted(counts.matching, "run-time job")}?`, { yes })
    }
    yield* change("delete", (job) => `${job.id} is deleted.${goesOn(job)}`)({ ...chosen, note: Option.none() })
  }),
).pipe(Command.withDescription("Delete jobs that were made at run time"))

import { chunksOf } from "effect/Array"
import * as Clock from "effect/Clock"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import { sumBulks } from "../../../lib/cron/Totals.ts"
import { stopsInWords } from "../../../lib/cron/views/Stops.ts"
import { counted } from "../../../lib/platform/Counted.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import type { Finding } from "../../../services/cron/api/ControlApi.ts"
import { type ChosenOperation, maxFaultsPerRequest } from "../../../services/cron/api/FaultsApi.ts"
import { BulkResult, type JobDetail, JobSummary, type Overview } from "../../../services/cron/api/Views.ts"
import { optionalFlag, switchFlag } from "../flags.ts"
import { cronClient, cronClientWith, jobOrAll, prefixFlag } from "./control.ts"
import { firstLines, nextSlotOf, outputOf, shortTime, show } from "./print.ts"

const guide = (
  job: string,
  { run, checklist, drainDeadline }: NonNullable<JobDetail["operation"]>,
  now: number,
): string =>
  [
    `Slot ${shortTime(run.slot)} of ${job} is ${run.outcome}${run.cause ? `: ${run.cause}` : ""}.`,
    ...(run.report ? [`Its report: ${run.report}`] : []),
    ...outputOf(run),
    "",
    ...checklist.map((line) => `- ${line}`),
    "",
    `Then${drainDeadline > now ? `, from ${shortTime(drainDeadline)},` : ""} say what you found:`,
    `  pawl cron resolve ${job} --note "..." [--outcome ok|failed]`,
  ].join("\n")

const flags = {
  ...jobOrAll,
  prefix: prefixFlag,
  note: optionalFlag(Flag.String("note"), "What you checked. Without it, you get the checklist"),
  outcome: optionalFlag(Flag.Literals("outcome", ["ok", "failed"]), "What the run came to, if you know"),
  keepStopped: switchFlag("keep-stopped", "Leave the job stopped afterwards"),
  yes: yesFlag,
}

const resolveOne = Effect.fnUntraced(function* (job: string, finding: Finding | undefined) {
  const { operation, attention, revision } = yield* (yield* cronClient).jobs.detail({ params: { job } })
  if (operation === null) {
    const hint = attention ? ` ${attention.message} Run: ${attention.command}` : ""
    return yield* new CommandFailed({ message: `${job} has no operation to resolve.${hint}` })
  }
  if (finding === undefined) {
    return yield* new CommandFailed({ message: guide(job, operation, yield* Clock.currentTimeMillis) })
  }
  const { jobs } = yield* cronClientWith({ seen: revision })
  const done = yield* jobs.resolve({ params: { job }, payload: { id: operation.id, ...finding } })
  const next = done.job.gateStopped
    ? `${stopsInWords(done.job.stops)} It stays so until: pawl cron resume ${job}`
    : nextSlotOf(done.job)
  yield* show(JobSummary, done.job, `Resolved slot ${shortTime(operation.run.slot)} of ${job}. ${next}`)
})

/** They come before the jobs that need less attention, so the rest of the list is not read. */
const unresolvedJobs = Effect.fnUntraced(function* (prefix: string) {
  const client = yield* cronClient
  const found = new Map<string, ChosenOperation & { readonly message: string }>()
  for (let after: string | null | undefined; after !== null;) {
    const page: Overview = yield* client.jobs.overview({ query: { q: prefix, after } })
    for (const { id: job, attention, revision } of page.jobs) {
      const { operation, message = "" } = attention ?? {}
      if (operation && job.startsWith(prefix)) found.set(job, { job, id: operation.id, revision, message })
    }
    after = (page.jobs.at(-1)?.attention?.severity ?? "notice") === "notice" ? null : page.next
  }
  return [...found.values()]
})

const resolveMany = Effect.fnUntraced(function* (prefix: string, finding: Finding | undefined, yes: boolean) {
  const found = yield* unresolvedJobs(prefix)
  const list = firstLines(found.map(({ job, message }) => `${job}: ${message}`))
  if (found.length > 0 && finding === undefined) {
    const message = `${list}\n\nFor a checklist: pawl cron resolve JOB. Then say what you found, with --note.`
    return yield* new CommandFailed({ message })
  }
  if (found.length > 0)
    yield* (yield* Confirmation).confirm(`${list}\nResolve ${counted(found.length, "run")}?`, { yes })
  const client = yield* cronClient
  const chosen = found.map(({ message: _, ...operation }) => operation)
  const pages = yield* Effect.forEach(chunksOf(chosen, maxFaultsPerRequest), (operations) =>
    client.faults.resolve({ payload: { operations, ...finding! } }),
  )
  const done = { ...sumBulks(pages), missing: pages.flatMap(({ missing }) => missing), next: null }
  const stopped = done.jobs.filter(({ gateStopped }) => gateStopped)
  const lines = stopped.map(({ id, stops }) => `${id} stays stopped. ${stopsInWords(stops)}`)
  yield* show(BulkResult, done, firstLines([`${counted(done.count, "run")} resolved.`, ...lines]))
  const refusals = done.refused.map(({ id, message }) => `${id}: ${message}`)
  if (refusals.length > 0) return yield* new CommandFailed({ message: firstLines(refusals) })
})

export const resolve = Command.make(
  "resolve",
  flags,
  Effect.fnUntraced(function* ({ job, all, prefix, note, outcome, keepStopped, yes }) {
    if ([Option.isSome(job), all, Option.isSome(prefix)].filter(Boolean).length !== 1) {
      return yield* new CommandFailed({ message: "Name one job, or pass --prefix or --all." })
    }
    const finding = Option.isNone(note)
      ? undefined
      : {
          note: note.value,
          ...(keepStopped && { resume: false }),
          ...(Option.isSome(outcome) && { outcome: outcome.value }),
        }
    if (Option.isSome(job)) yield* resolveOne(job.value, finding)
    else
      yield* resolveMany(
        Option.getOrElse(prefix, () => ""),
        finding,
        yes,
      )
  }),
).pipe(Command.withDescription("Walk through a failed or unknown run, clear it, and resume the job"))

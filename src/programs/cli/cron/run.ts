import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Confirmation, yesFlag } from "../../../services/cli/Confirmation.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Progress } from "../../../services/cli/Progress.ts"
import { BackfillPlan, JobSummary, RunView } from "../../../services/cron/api/Views.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { explain } from "../explain.ts"
import { optionalFlag, switchFlag, timeFlag } from "../flags.ts"
import { advised } from "./advice.ts"
import { cronClient, cronClientWith, jobArgument, newKey } from "./control.ts"
import { outputOf, shortDuration, shortTime, show } from "./print.ts"

const awaitRun = Effect.fnUntraced(function* (job: string, slot: number) {
  const { jobs } = yield* cronClient
  const bar = yield* (yield* Progress).bar
  while (true) {
    const { runs, queued, status, attention } = yield* jobs.detail({ params: { job } })
    const run = runs.find((each) => each.slot === slot)
    const isQueued = queued.some((each) => each.slot === slot)
    const isOpen = run?.outcome === "running" || (run?.outcome === "unknown" && status === "running")
    if (run && !isOpen && !isQueued) return run
    if (!isOpen && (!isQueued || ["blocked", "stopped", "maintenance"].includes(status))) {
      const message = isQueued
        ? `The run is queued, and cannot start yet. ${attention?.message ?? `Its status is ${status}.`}`
        : "The run was cancelled."
      return yield* new CommandFailed({ message })
    }
    yield* bar.update({ label: isOpen ? "Running" : run ? "Waiting to retry" : "Waiting for a lane" })
    yield* Effect.sleep("500 millis")
  }
}, Effect.scoped)

const queueRun = Effect.fnUntraced(function* (job: string, key: string) {
  const unsure = (error: unknown) =>
    new CommandFailed({
      message: `${explain(error)}\nThe run may be queued. To ask again and not run it twice, add: --key ${key}`,
    })
  return yield* (yield* cronClientWith({ key })).jobs
    .run({ params: { job } })
    .pipe(advised, Effect.catchTag(["HttpClientError", "Unavailable"], unsure))
})

export const run = Command.make(
  "run",
  {
    job: jobArgument,
    detach: switchFlag("detach", "Do not wait for the outcome"),
    key: optionalFlag(Flag.String("key"), "Repeated with the same key within a day, it runs once"),
  },
  Effect.fnUntraced(function* ({ job, detach, key }) {
    const { slot } = yield* queueRun(job, Option.getOrUndefined(key) || (yield* newKey))
    if (detach)
      return yield* (yield* Output).result({ slot: formatInstant(slot) }, `Queued. See: pawl cron history ${job}`)
    const run = yield* awaitRun(job, slot)
    yield* show(
      RunView,
      run,
      `${job}: ${run.outcome}${run.durationMs === null ? "" : ` in ${shortDuration(run.durationMs)}`}${run.report ? `\n${run.report}` : ""}`,
    )
    if (run.outcome !== "ok")
      return yield* new CommandFailed({ message: [`${run.cause}.`, ...outputOf(run)].join("\n") })
  }),
).pipe(Command.withDescription("Run a job now, through its gate, without using up a slot"))

const describe = ({ slots, alreadyRan, unwitnessed, trimmedBefore, more }: BackfillPlan): string =>
  [
    slots.length === 0
      ? "No slot in the range is left to run."
      : `Slots that never ran, or are safe to repeat: ${slots.length}, from ${shortTime(slots[0] ?? 0)} to ${shortTime(slots.at(-1) ?? 0)}.`,
    unwitnessed > 0 && `Pawl was not watching for ${unwitnessed} of them, so another scheduler may have run those.`,
    alreadyRan > 0 && `Left out, because they ran, may have run or are queued: ${alreadyRan}.`,
    trimmedBefore !== null &&
      `History starts at ${shortTime(trimmedBefore)}. Earlier slots may have run, and are left out.`,
    more && "The range holds more than one backfill takes: repeat the command when these are done.",
  ]
    .filter(Boolean)
    .join("\n")

export const backfill = Command.make(
  "backfill",
  {
    job: jobArgument,
    from: Flag.optional(
      timeFlag("from", "The start of the range. Without it, the last day's slots that no scheduler ran"),
    ),
    to: Flag.optional(timeFlag("to", "Its end, which is included (now by default)")),
    dryRun: switchFlag("dry-run", "Only say which slots would run"),
    yes: yesFlag,
  },
  Effect.fnUntraced(function* ({ job, dryRun, yes, ...range }) {
    const [from, to] = [Option.getOrUndefined(range.from), Option.getOrUndefined(range.to)]
    const { jobs } = yield* cronClient
    const plan = yield* jobs.backfill({ params: { job }, payload: { from, to, dryRun: true } })
    if (dryRun || plan.slots.length === 0) return yield* show(BackfillPlan, plan, describe(plan))
    yield* (yield* Confirmation).confirm(`${describe(plan)}\nRun them, oldest first?`, { yes })
    const queued = yield* jobs
      .backfill({ params: { job }, payload: { from, to: to ?? plan.slots.at(-1) } })
      .pipe(advised)
    yield* show(BackfillPlan, queued, `${describe(queued)}\nThey are queued. See: pawl cron history ${job}`)
  }),
).pipe(Command.withDescription("Run the slots of a range that never ran"))

export const cancel = Command.make(
  "cancel",
  { job: jobArgument },
  Effect.fnUntraced(function* ({ job }) {
    const done = yield* (yield* cronClient).jobs.cancel({ params: { job } })
    yield* show(JobSummary, done.job, `Nothing is queued for ${job} any more.`)
  }),
).pipe(Command.withDescription("Drop a job's queued backfills, catch-ups, retries and manual runs"))

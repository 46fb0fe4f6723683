import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Record from "effect/Record"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { printable } from "../../../services/cli/Printable.ts"
import { type Run, RunStatus, type RunStep, type RunSummary } from "../../../services/platform/Runs.ts"
import { optionalFlag, switchFlag } from "../flags.ts"
import { siteClient } from "./client.ts"
import { followRun } from "./waitForRun.ts"

const options = {
  id: Argument.String("run").pipe(
    Argument.withDescription("A run's id; without one, the newest runs"),
    Argument.optional,
  ),
  workflow: optionalFlag(Flag.String("workflow"), "List only this Workflow's runs"),
  status: optionalFlag(Flag.Literals("status", RunStatus.literals), "List only these runs"),
  limit: Flag.Int("limit").pipe(Flag.withDescription("How many runs to list"), Flag.withDefault(20)),
  retry: switchFlag("retry", "Start the failed run again, and wait"),
  dismiss: switchFlag("dismiss", "Stop health from warning of the failed run"),
  wait: switchFlag("wait", "Wait for the run to end"),
}

const tones = { queued: "faint", running: "strong", waiting: "faint", complete: "good", failed: "bad" } as const

const titleOf = ({ workflow, label }: RunSummary): string =>
  label === null ? workflow : `${workflow} of ${printable(label)}`

const remarkOn = (run: RunSummary): string => run.error ?? run.skipped ?? (run.wakeAt ? `Until ${run.wakeAt}` : "")

const remarkOnStep = ({ progress, failures, error }: RunStep): string =>
  [
    progress &&
      [progress.done, progress.total !== undefined && `of ${progress.total}`, progress.unit]
        .filter((part) => part || part === 0)
        .join(" "),
    failures > 0 && `failed attempts: ${failures}`,
    error,
  ]
    .filter(Boolean)
    .join("; ")

const describe = (output: Output["Service"], run: Run): string =>
  [
    `${titleOf(run)}: ${output.paint(tones[run.status], run.status)}. ${remarkOn(run)}`.trim(),
    `Asked for by ${run.actor}${run.token ? ` via ${run.token}` : ""} at ${run.createdAt}; instance ${run.instanceId}.`,
    "",
    output.table(
      ["Step", "Status", "Started", ""],
      run.steps.map((step) => [
        step.name,
        output.paint(tones[step.status], step.status),
        step.startedAt,
        remarkOnStep(step),
      ]),
    ),
  ].join("\n")

const show = Effect.fnUntraced(function* (given: Command.Command.Config.Infer<typeof options>) {
  const { id, retry, dismiss, wait, limit, ...filter } = given
  const output = yield* Output
  const client = (yield* siteClient).runs
  if (Option.isSome(id)) {
    const params = { id: id.value }
    if (dismiss) yield* client.dismiss({ params })
    if (retry) yield* client.retry({ params })
    const run = retry || wait ? yield* followRun(id.value) : yield* client.get({ params })
    return yield* output.result(run, describe(output, run))
  }
  if (retry || dismiss || wait)
    return yield* new CommandFailed({ message: "--retry, --dismiss and --wait need a run's id." })

  const page = yield* client.list({ query: { ...Record.getSomes<string, unknown>(filter), limit } })
  const rows = page.runs.map((run) => [
    run.id,
    titleOf(run),
    output.paint(tones[run.status], run.status),
    run.createdAt,
    remarkOn(run),
  ])
  const headings = ["Run", "Workflow", "Status", "Asked for", ""]
  yield* output.result(page, rows.length === 0 ? "No runs." : output.table(headings, rows))
})

export const runs = Command.make("runs", options, show).pipe(
  Command.withDescription("List Workflow runs, show one with its steps, or retry or dismiss one that failed"),
)

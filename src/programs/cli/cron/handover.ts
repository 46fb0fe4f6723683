/** The Worker takes each job as far as it can; these commands ask again until it is done, and keep the receipts. */
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Path from "effect/Path"
import * as Schema from "effect/Schema"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Progress } from "../../../services/cli/Progress.ts"
import { CutoverReceipt, TransferProgress } from "../../../services/cron/api/Views.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { switchFlag } from "../flags.ts"
import { withAdvice } from "./advice.ts"
import { chosenJobs, cronClient, jobOrAll } from "./control.ts"
import { probeFlag } from "./doctor.ts"
import { show } from "./print.ts"

const options = {
  ...jobOrAll,
  dryRun: switchFlag("dry-run", "Check, and change nothing"),
  wait: Flag.Int("wait").pipe(
    Flag.withMetavar("SECONDS"),
    Flag.withDescription("How long to wait for a first run (360 by default). Run the command again to go on"),
    Flag.withDefault(360),
  ),
  receipts: Flag.String("receipts").pipe(
    Flag.withMetavar("DIR"),
    Flag.withDescription("Where cutover receipts are written (.pawl/receipts by default)"),
    Flag.withDefault(".pawl/receipts"),
  ),
}

type Options = Command.Command.Config.Infer<typeof options>

const Transfers = Schema.Struct({ ok: Schema.Boolean, jobs: Schema.Array(TransferProgress) })

const marks = {
  done: ["good", "done"],
  waiting: ["warning", "waiting"],
  blocked: ["bad", "blocked"],
  pending: ["faint", "to do"],
} as const

const render = (
  { paint, table }: Output["Service"],
  { job, phase, steps, warnings, vercelEdit }: TransferProgress,
): string =>
  [
    `${paint("strong", job)}: ${phase.replaceAll("-", " ")}`,
    table(
      [],
      steps.map(({ name, status, detail, reason }) => [
        "",
        paint(marks[status][0], marks[status][1]),
        name,
        withAdvice(job, detail, reason),
      ]),
    ),
    ...warnings.map((warning) => `  ${paint("warning", warning)}`),
    ...(vercelEdit ? [`  ${paint("strong", vercelEdit.text)}`] : []),
  ].join("\n")

const saveReceipt = Effect.fnUntraced(function* (folder: string, receipt: typeof CutoverReceipt.Type) {
  const fs = yield* FileSystem.FileSystem
  const stamp = formatInstant(receipt.startedAt).replace(/[-:]|\.\d+/g, "")
  const file = (yield* Path.Path).join(folder, `${receipt.job}.${stamp}.to-${receipt.to}.json`)
  yield* fs.makeDirectory(folder, { recursive: true })
  yield* fs.writeFileString(file, `${JSON.stringify(Schema.encodeSync(CutoverReceipt)(receipt), undefined, 2)}\n`)
})

/** A job whose first slot lies beyond the wait is left awaiting its first run. */
const follow = Effect.fnUntraced(function* <E>(
  first: ReadonlyArray<TransferProgress>,
  advance: (job: string) => Effect.Effect<TransferProgress, E>,
  deadline: number,
) {
  const bar = yield* (yield* Progress).bar
  const latest = new Map(first.map((progress) => [progress.job, progress]))
  const isNear = new Set(first.filter(({ nextSlot }) => nextSlot < deadline).map(({ job }) => job))
  while ((yield* Clock.currentTimeMillis) < deadline) {
    const open = [...latest.values()].filter(
      ({ job, phase }) => phase === "draining" || (phase === "awaiting-first-run" && isNear.has(job)),
    )
    if (open[0] === undefined) break
    yield* bar.update({
      label: `${open[0].job}: ${open[0].message}`,
      done: latest.size - open.length,
      total: latest.size,
    })
    yield* Effect.sleep("1 second")
    // Only the first reply has the warnings, since they are about the time before the change.
    for (const { job, warnings } of open) latest.set(job, { ...(yield* advance(job)), warnings })
  }
  return [...latest.values()]
}, Effect.scoped)

const transfer = Effect.fnUntraced(function* <E>(
  ids: ReadonlyArray<string>,
  advance: (job: string) => Effect.Effect<TransferProgress, E>,
  { dryRun, wait, receipts }: Options,
) {
  const output = yield* Output
  const first = yield* Effect.forEach(ids, advance, { concurrency: 4 })
  // Vercel cannot call until its entry is back, so that is said before the wait.
  for (const { phase, vercelEdit } of first)
    if (vercelEdit && phase !== "done" && !dryRun) yield* output.note(vercelEdit.text)
  const jobs = dryRun ? first : yield* follow(first, advance, (yield* Clock.currentTimeMillis) + wait * 1000)

  const kept = dryRun ? [] : jobs.flatMap(({ receipt }) => receipt ?? [])
  yield* Effect.forEach(kept, (receipt) => saveReceipt(receipts, receipt))
  const blocked = jobs.filter(({ phase }) => phase === "blocked")
  const isUnfinished = jobs.some(({ phase }) => phase === "draining" || phase === "awaiting-first-run")
  const text = [
    ...jobs.map((progress) => render(output, progress)),
    jobs.length === 0 && "There is no such job to move.",
    isUnfinished && "Run this command again to finish. Progress is kept on the Worker.",
    kept.length > 0 && `Receipts are in ${receipts}.`,
  ]
  yield* show(Transfers, { ok: blocked.length === 0, jobs }, text.filter(Boolean).join("\n\n"))
  if (blocked.length > 0) {
    return yield* new CommandFailed({ message: blocked.map(({ job, message }) => `${job}: ${message}`).join("\n") })
  }
})

export const handover = Command.make(
  "handover",
  { ...options, yes: probeFlag, notOnVercel: switchFlag("not-on-vercel", "The job is new: Vercel does not call it") },
  Effect.fnUntraced(function* (given) {
    const client = yield* cronClient
    const query = { dryRun: given.dryRun, notOnVercel: given.notOnVercel, probe: given.yes }
    const ids = yield* chosenJobs(given, ({ fenced }) => fenced)
    yield* transfer(ids, (job) => client.handover.handover({ params: { job }, query }), given)
  }),
).pipe(Command.withDescription("Move a job from Vercel to Pawl"))

export const rollback = Command.make(
  "rollback",
  options,
  Effect.fnUntraced(function* (given) {
    const client = yield* cronClient
    const ids = yield* chosenJobs(given, ({ fenced }) => fenced)
    yield* transfer(ids, (job) => client.handover.rollback({ params: { job }, query: { dryRun: given.dryRun } }), given)
  }),
).pipe(Command.withDescription("Give a job back to Vercel"))

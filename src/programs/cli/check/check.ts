import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import { version } from "../../../../package.json"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Endpoints, type WorkerName } from "../../../services/cli/Endpoints.ts"
import { Output } from "../../../services/cli/Output.ts"
import { Progress } from "../../../services/cli/Progress.ts"
import { workerNames } from "../../../services/cli/Project.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { optionalFlag, switchFlag } from "../flags.ts"
import { partialFile } from "../partialFile.ts"
import { type Checked, checkWorker, tableOf, type Watch } from "./checkWorker.ts"
import { notApplicable } from "./verdict.ts"

const flags = {
  worker: Argument.Literals("worker", ["cron", "site"]).pipe(
    Argument.withDescription("Only this Worker"),
    Argument.optional,
  ),
  quick: switchFlag("quick", "Only the checks that take seconds, which `pawl deploy` runs too"),
  out: optionalFlag(
    Flag.withMetavar(Flag.String("out"), "FILE"),
    "Also write the report, which holds no secret, as JSON",
  ),
}

/** Counts the checks that have ended, among those that have begun. */
const withProgress = Effect.gen(function* () {
  const bar = yield* (yield* Progress).bar
  let [done, total] = [0, 0]
  const watch: Watch = (check) => {
    total++
    return Effect.tap(check, () => bar.update({ label: "Checked", done: ++done, total }))
  }
  return watch
})

const noWorker =
  "No Worker was found. Set PAWL_CRON_URL and PAWL_CRON_TOKEN, PAWL_SITE_URL and PAWL_SITE_TOKEN, or all four."

const onlyLocal = (workers: ReadonlyArray<WorkerName>): string =>
  `On this machine, and so no proof of Cloudflare: ${workers.join(", ")}. PAWL_*_URL and PAWL_*_TOKEN name a deployment.`

export const runCheck = Effect.fnUntraced(function* ({
  worker,
  quick,
  out,
}: Command.Command.Config.Infer<typeof flags>) {
  const [output, endpoints, fs] = [yield* Output, yield* Endpoints, yield* FileSystem.FileSystem]
  const workers = Option.isSome(worker) ? [worker.value] : workerNames
  const wanted = Option.isSome(worker) ? workers : yield* endpoints.present
  if (wanted.length === 0) return yield* new CommandFailed({ message: noWorker })
  const found = yield* Effect.forEach(wanted, (name) => Effect.map(endpoints.find(name), (at) => [name, at] as const))
  // Before the checks, so that a wrong path does not cost their minutes.
  const target = Option.isSome(out) ? { file: out.value, partial: yield* partialFile(out.value) } : undefined
  const where = found.map(([, { url }]) => url).join(" and ")
  yield* output.note(`Checking ${where}…${quick ? "" : " It takes a few minutes, and can be stopped at any time."}`)

  const checked = yield* Effect.gen(function* () {
    const watch = quick ? undefined : yield* withProgress
    return yield* Effect.forEach(found, ([name, at]) => checkWorker(name, at, quick, watch), { concurrency: 2 })
  }).pipe(Effect.scoped)
  const absent = (name: WorkerName): Checked => ({
    worker: name,
    name,
    ...notApplicable(`PAWL_${name.toUpperCase()}_URL is not set.`),
  })
  const checks = [...checked.flat(), ...workers.filter((name) => !wanted.includes(name)).map(absent)]
  const failures = checks.filter(({ status }) => status === "failed").map(({ name }) => name)
  const local = found.filter(([, { url }]) => url.startsWith("http://")).map(([name]) => name)
  const at = formatInstant(yield* Clock.currentTimeMillis)
  const report = { ok: failures.length === 0, version, at, local, checks }
  const lines = [
    tableOf(output, checks),
    "",
    `Pawl ${version}, ${at}.`,
    ...(local.length > 0 ? [onlyLocal(local)] : []),
  ]
  yield* output.result(report, lines.join("\n"))
  if (target !== undefined) {
    yield* fs.writeFileString(target.partial, `${JSON.stringify(report, null, 2)}\n`)
    yield* fs.rename(target.partial, target.file)
    yield* output.note(`Wrote ${target.file}, which holds no secret or address.`)
  }
  if (!report.ok) return yield* new CommandFailed({ message: `Failed: ${failures.join(", ")}.` })
}, Effect.scoped)

export const check = Command.make("check", flags, runCheck).pipe(
  Command.withDescription("Try, harmlessly, what a running deployment assumes of Cloudflare"),
)

/** The fence around a command, for a crontab or a Kubernetes CronJob. */
import * as Argument from "effect/cli/Argument"
import * as ChildProcess from "effect/process/ChildProcess"
import { ChildProcessSpawner } from "effect/process/ChildProcessSpawner"
import * as Command from "effect/cli/Command"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FileSystem from "effect/FileSystem"
import * as Flag from "effect/cli/Flag"
import * as Hex from "effect/encoding/Hex"
import * as Option from "effect/Option"
import * as Runtime from "effect/Runtime"
import * as Schema from "effect/Schema"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Stream from "effect/Stream"
import { constants, devNull } from "node:os"
import { type Admission, ask, isUnheard, keepTelling } from "../../../../fence/src/gate.ts"
import { maxOutputBytes, maxReportBytes } from "../../../../fence/src/protocol.ts"
import { excerpt, sanitize, secretsIn } from "../../../../fence/src/secrets.ts"
import { readSettings } from "../../../../fence/src/settings.ts"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { Output } from "../../../services/cli/Output.ts"
import { AppName, defaultApp, SchedulerName } from "../../../services/cron/JobsFile.ts"
import { jobArgument } from "./control.ts"

/** EX_TEMPFAIL of sysexits.h. */
const refusedStatus = 75
/** As a shell has it. */
const cannotStartStatus = 127
/** Nothing else repeats a crontab's call, and the gate takes each command twice without harm. */
const gateRetries = 3

class Exited extends Schema.TaggedError<Exited>()("Exited", { status: Schema.Int, message: Schema.String }) {
  override get [Runtime.errorExitCode](): number {
    return this.status
  }
}

/** Enough that a secret which this cuts in two lies far before the part that is sent. */
const tailLength = 16_000

/** What the command says of its run: the end of its standard error, where a failure's reason is, and a report. */
const makeRunText = Effect.gen(function* () {
  const fs = yield* FileSystem.FileSystem
  // A container's file system is often read-only. The command runs all the same, and has no report.
  const reportFile = Option.getOrUndefined(yield* Effect.option(fs.makeTempFileScoped({ prefix: "pawl-report-" })))
  const decoder = new TextDecoder()
  let tail = ""
  const pass = (chunk: Uint8Array) =>
    Effect.callback<void>((resume) => {
      tail = (tail + decoder.decode(chunk, { stream: true })).slice(-tailLength)
      process.stderr.write(chunk, () => resume(Effect.void))
    })
  const read = Effect.fnUntraced(function* (hasFailed: boolean) {
    const secrets = secretsIn(process.env)
    const written = reportFile === undefined ? "" : yield* Effect.orElseSucceed(fs.readFileString(reportFile), () => "")
    const end = Buffer.from(sanitize(tail, secrets)).subarray(-maxOutputBytes).toString()
    return {
      report: excerpt(written, secrets, maxReportBytes),
      output: (hasFailed && end.replace(/^\uFFFD+/, "")) || undefined,
    }
  })
  return { reportFile, pass, read }
})

const run = Effect.fnUntraced(
  function* (
    [program = "", ...args]: ReadonlyArray<string>,
    { job, slot, fencingToken }: Admission,
    { reportFile, pass }: Effect.Success<typeof makeRunText>,
  ) {
    const env = {
      PAWL_JOB: job,
      PAWL_SLOT: String(slot),
      PAWL_FENCING_TOKEN: String(fencingToken),
      PAWL_REPORT: reportFile ?? devNull,
    }
    const streams = { stdin: "inherit", stdout: "inherit", stderr: "pipe" } as const
    const command = ChildProcess.make(program, args, { env, extendEnv: true, detached: false, ...streams })
    const child = yield* (yield* ChildProcessSpawner).spawn(command)
    const passing = yield* Effect.forkScoped(Stream.runForEach(child.stderr, pass), { startImmediately: true })
    const end = yield* child.exitStatus
    // A process that the command left behind may hold the pipe open.
    yield* Effect.timeoutOption(Fiber.await(passing), "1 second")
    if (end._tag === "Signaled") {
      const status = 128 + Number(Reflect.get(constants.signals, end.signal))
      return yield* new Exited({ status, message: `The command was ended by ${end.signal}` })
    }
    if (end.code !== 0) return yield* new Exited({ status: end.code, message: `The command exited with ${end.code}` })
  },
  Effect.scoped,
  Effect.catchTag("PlatformError", ({ reason }) =>
    Effect.fail(new Exited({ status: cannotStartStatus, message: `The command could not be started: ${reason._tag}` })),
  ),
)

/** An interrupted command may have left processes behind, so even an idempotent job keeps its operation. */
const endingOf = (exit: Exit.Exit<void, Exited>) =>
  Exit.isSuccess(exit)
    ? { kind: "complete" }
    : Option.match(Exit.findErrorOption(exit), {
        onSome: ({ message }) => ({ kind: "fail", cause: message }),
        onNone: () => ({ kind: "fail", cause: "The command was interrupted", keep: true }),
      })

/** Kubernetes sets this variable in every container. */
const defaultScheduler = Config.String("KUBERNETES_SERVICE_HOST").pipe(
  Config.map(() => "Kubernetes"),
  Config.withDefault("cron"),
)

export const exec = Command.make(
  "exec",
  {
    job: jobArgument,
    command: Argument.String("command").pipe(Argument.withDescription("The command, after --"), Argument.atLeast(1)),
    app: Flag.String("app").pipe(
      Flag.withDescription("The job's app, which names the settings"),
      Flag.withSchema(AppName),
      Flag.withDefault(defaultApp),
    ),
    scheduler: Flag.String("scheduler").pipe(
      Flag.withMetavar("NAME"),
      Flag.withDescription("What runs this, for history and alerts: cron, or Kubernetes in a pod, by default"),
      Flag.withSchema(SchedulerName),
      Flag.withFallbackConfig(defaultScheduler),
    ),
  },
  Effect.fnUntraced(function* ({ job, command, app, scheduler }) {
    const { note } = yield* Output
    const { gate: settings } = readSettings(process.env, app)
    if (settings.state !== "ready")
      return yield* new CommandFailed({ message: `${job} did not run: ${settings.detail}.` })
    const gate = { url: `${settings.origin}/${app}-crons`, token: settings.token, retries: gateRetries, fetch }
    const id = Hex.encode(yield* (yield* SecureRandom).randomBytes(16))

    const text = yield* makeRunText
    const acquire = Effect.filterOrFail(
      Effect.promise(() => ask(gate, job, { kind: "acquire", owner: "vercel", id, scheduler })),
      (answer) => answer.ok,
      (answer) =>
        new Exited({
          // A wrong token or job would be the same at every slot, so it must not pass for another machine's turn.
          status: !answer.ok && ["refused", "gate-unreachable"].includes(answer.result) ? refusedStatus : 1,
          message: `${job} did not run (${answer.ok || answer.result}): ${answer.ok || answer.detail}`,
        }),
    )
    yield* Effect.acquireUseRelease(
      acquire,
      (admission) => run(command, admission, text),
      Effect.fnUntraced(function* ({ job, fencingToken }, exit) {
        const ending = { ...endingOf(exit), ...(yield* text.read(Exit.isFailure(exit))), id, fencingToken }
        let told = yield* Effect.promise(() => ask(gate, job, ending))
        if (isUnheard(told)) {
          yield* note(`The gate has not heard how ${job} ended. Trying for a minute more.`)
          told = yield* Effect.promise(() => keepTelling(gate, job, ending))
        }
        if (!told.ok) yield* note(`The gate did not confirm how ${job} ended, so it may need resolving: ${told.detail}`)
      }),
    )
  }, Effect.scoped),
).pipe(Command.withDescription("Run a command behind a job's gate. Exits with its status, or with 75 if refused"))

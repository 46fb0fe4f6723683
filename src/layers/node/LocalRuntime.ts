import { createServer } from "node:net"
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import { CommandFailed } from "../../services/cli/CommandFailed.ts"
import { LocalRuntime, type LocalWorker, loopbackHost, PortTaken } from "../../services/cli/LocalRuntime.ts"

const launcherPid = process.ppid

const failureOf = ({ config, port }: LocalWorker, error: unknown) =>
  Predicate.hasProperty(error, "code") && error.code === "ERR_ADDRESS_IN_USE"
    ? new PortTaken({ port })
    : new CommandFailed({ message: `Cannot run ${basename(config)}: ${(error as Error).message}` })

/** SQLite takes a lock that the system frees when its holder dies, which a file holding a process id cannot offer. */
const lock = (stateDirectory: string) =>
  Effect.tryPromise({
    try: async () => {
      const { DatabaseSync } = await import("node:sqlite")
      const database = new DatabaseSync(join(stateDirectory, "lock"))
      database.exec("BEGIN EXCLUSIVE")
      return database
    },
    catch: (error) =>
      new CommandFailed({
        message: String(error).includes("database is locked")
          ? `Another \`pawl dev\` is using ${stateDirectory}. Stop it, or name another folder with --state.`
          : `Cannot use ${stateDirectory}: ${String(error)}`,
      }),
  })

const probe = (port: number) =>
  Effect.callback<number | undefined>((resume) => {
    const server = createServer()
    server.once("error", () => resume(Effect.succeed(undefined)))
    server.listen(port, loopbackHost, () => {
      const address = server.address()
      server.close(() => resume(Effect.succeed(Predicate.isString(address) ? undefined : address?.port)))
    })
  })

/** npm runs a script through a shell, which dies of a SIGTERM without passing it on. */
const launcherStopped = Effect.gen(function* () {
  if (!/^(node \S*)?"?pawl\b[^&]*$/.test(process.env.npm_lifecycle_script ?? "")) return yield* Effect.never
  while (process.ppid === launcherPid) yield* Effect.sleep("500 millis")
})

export const layer = Layer.succeed(LocalRuntime, {
  environment: Record.filter(process.env, Predicate.isString),
  launcherStopped,
  probe,
  claim: (stateDirectory) => Effect.acquireRelease(lock(stateDirectory), (held) => Effect.sync(() => held.close())),
  start: (worker) =>
    Effect.acquireRelease(
      Effect.tryPromise({
        try: async () => (await import("./runWorker.ts")).runWorker(worker),
        catch: (error) => failureOf(worker, error),
      }),
      (miniflare) => Effect.promise(() => miniflare.dispose()),
    ),
})

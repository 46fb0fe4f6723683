/** What `pawl dev` needs of the machine: a folder of its own, ports, and workerd. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { CommandFailed } from "./CommandFailed.ts"

export const loopbackHost = "127.0.0.1"

export const localUrl = (port: number): string => `http://${loopbackHost}:${port}`

export class PortTaken extends Schema.TaggedError<PortTaken>()("PortTaken", { port: Schema.Int }) {
  override get message(): string {
    return `Port ${this.port} is taken. Name another first port with --port, or use --port 0.`
  }
}

export interface LocalWorker {
  /** The path of its wrangler configuration, which gives its entry, bindings and migrations. */
  readonly config: string
  readonly port: number
  readonly stateDirectory: string
  /** Laid over the configuration's own. */
  readonly variables: Readonly<Record<string, string>>
  /** Stands in for the jobs file that the entry imports. */
  readonly jobsText?: string | undefined
  /** Hosts beyond this machine that it may fetch from. `*` is every host. */
  readonly allowedHosts: ReadonlyArray<string>
}

export class LocalRuntime extends Context.Service<
  LocalRuntime,
  {
    readonly environment: Readonly<Record<string, string>>
    /** Returns if this process was started by npm or npx, and that has been stopped. */
    readonly launcherStopped: Effect.Effect<void>
    /** Keeps every other `pawl dev` out of the folder, until the scope closes or this process dies. */
    claim(stateDirectory: string): Effect.Effect<void, CommandFailed, Scope.Scope>
    /** The port if it is free, and undefined if not. For 0, any free port. */
    probe(port: number): Effect.Effect<number | undefined>
    /** Returns once the Worker answers and its database is migrated. It runs until the scope closes. */
    start(worker: LocalWorker): Effect.Effect<void, CommandFailed | PortTaken, Scope.Scope>
  }
>()("pawl/cli/LocalRuntime") {}

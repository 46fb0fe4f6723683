/** Where a plugin's code runs: with no bindings, and with no network but the hosts that it is given. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Memory } from "./Grants.ts"
import { type Files, textOf } from "./PackageFiles.ts"

/** For each event. */
export const sandboxLimits = { cpuMs: 1_000, wallMs: 15_000, requests: 50, memoryBytes: 64 * 1024, logLines: 50 }

export interface Job {
  /** Names `modules`. */
  readonly digest: string
  readonly modules: Readonly<Record<string, string>>
  readonly main: string
  readonly hosts: ReadonlyArray<string>
  /** Without it, the code is only loaded. */
  readonly call?: {
    readonly event: Schema.Json
    readonly settings: Readonly<Record<string, string>>
    readonly memory: Memory | undefined
  }
}

export const Outcome = Schema.Struct({
  /** What it threw, or why it could not be run or did not end. */
  error: Schema.optionalKey(Schema.String),
  memory: Schema.optionalKey(Schema.Record(Schema.String, Schema.Json)),
  logs: Schema.optionalKey(Schema.Array(Schema.String)),
})
export type Outcome = typeof Outcome.Type

export class Sandbox extends Context.Service<
  Sandbox,
  { readonly available: boolean; run(job: Job): Effect.Effect<Outcome> }
>()("pawl/site/Sandbox") {}

export const modulesOf = (files: Files): Job["modules"] =>
  Object.fromEntries(
    Array.from(files).flatMap(([path, bytes]) => (path.endsWith(".js") ? [[path, textOf(bytes)] as const] : [])),
  )

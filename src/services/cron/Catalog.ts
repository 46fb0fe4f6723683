/** The jobs file joined with the Worker's settings. It is fixed for the instance of a deployment. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Cadence } from "../../lib/cron/Cadence.ts"
import type { App, Definition, Job, JobsFile, Method } from "./JobsFile.ts"
import type { RunText } from "./Run.ts"
import type { AppSettings, Mode, Settings } from "./Settings.ts"

export interface CatalogApp extends App, AppSettings {
  readonly name: string
  readonly jobs: ReadonlyArray<CatalogJob>
}

export interface CatalogJob extends Job, Definition {
  readonly source: "file" | "api"
  readonly method: Method
  /** The time of a single call. */
  readonly at: number | undefined
  /** How long after each slot Pawl sends it. */
  readonly jitterMs: number
  readonly cadence: Cadence
  readonly fenced: boolean
  /** The app's mode for a run-time job or one on the allowlist, and otherwise off. */
  readonly mode: Mode
  readonly drainSeconds: number
  /** The names of its receivers: its own, or else its app's. */
  readonly alerts: ReadonlyArray<string>
  /** The wait before each retry. */
  readonly retryDelaysMs: ReadonlyArray<number>
}

export class Catalog extends Context.Service<
  Catalog,
  {
    /** The jobs of the file. */
    readonly jobs: ReadonlyMap<string, CatalogJob>
    /** The file's job with this id or former id. */
    inFile(id: string): CatalogJob | undefined
    resolve(definition: Definition): Effect.Effect<CatalogJob>
    /** Changes with the jobs file and with the jobs' modes. */
    fingerprint(): string
    readonly apps: ReadonlyMap<string, CatalogApp>
    /** As the file declares them. `settings` has those that can be reached. */
    readonly receivers: NonNullable<JobsFile["receivers"]>
    readonly settings: Settings
    /** The jobs that a path of an app stands for: more than one if it is listed with several schedules. */
    onRoute(app: string, path: string): ReadonlyArray<CatalogJob>
    /** A run-time job can outlive its app, which then reads as off. */
    appOf(job: { readonly app: string }): CatalogApp
    /** Makes text from outside fit to store and show: no configured secret stays in it. */
    redact(text: string, maxLength?: number): string
    /** Cuts an app's text to size, without configured secrets or anything that looks like one. */
    keptOf(text: { readonly [Key in keyof RunText]?: string | undefined }): RunText
  }
>()("pawl/cron/Catalog") {}

/** The jobs file joined with the Worker's settings. It is fixed for the instance of a deployment. */
import * as Context from "effect/Context"
import type { Cadence } from "../../lib/cron/Cadence.ts"
import type { App, Job } from "./JobsFile.ts"
import type { AppSettings, Mode, Settings } from "./Settings.ts"

export interface CatalogApp extends App, AppSettings {
  readonly name: string
  readonly jobs: ReadonlyArray<CatalogJob>
}

export interface CatalogJob extends Job {
  readonly cadence: Cadence
  readonly fenced: boolean
  /** The app's mode if the job is on the allowlist, and otherwise off. */
  readonly mode: Mode
  readonly drainSeconds: number
  /** The wait before each retry. Empty unless the job is idempotent. */
  readonly retryDelaysMs: ReadonlyArray<number>
}

export class Catalog extends Context.Service<
  Catalog,
  {
    readonly jobs: ReadonlyMap<string, CatalogJob>
    readonly apps: ReadonlyMap<string, CatalogApp>
    readonly settings: Settings
    /** The jobs that a path of an app stands for: more than one if it is listed with several schedules. */
    onRoute(app: string, path: string): ReadonlyArray<CatalogJob>
    appOf(job: CatalogJob): CatalogApp
    /** Makes text from outside fit to store and show: no configured secret stays in it. */
    redact(text: string, maxLength?: number): string
  }
>()("pawl/cron/Catalog") {}

import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import { redact } from "../../../fence/src/secrets.ts"
import { parseCadence } from "../../lib/cron/Cadence.ts"
import { Catalog, type CatalogApp, type CatalogJob } from "../../services/cron/Catalog.ts"
import { type Job, type JobsFile } from "../../services/cron/JobsFile.ts"
import { routeKey } from "../../lib/cron/rules/Routing.ts"
import { readSettings } from "../../lib/cron/ReadSettings.ts"
import { NotFound } from "../../services/platform/Refusals.ts"
import { retryDelaysMs } from "../platform/retryBudget.ts"

const defaultDrainSeconds = 900
const defaultRetries = 3

const retryBudget = ({ retryDelaySeconds, retries = defaultRetries }: Job) =>
  Schedule.exponential(`${retryDelaySeconds} seconds`).pipe(Schedule.upTo({ times: retries }))

export const makeCatalog = Effect.fnUntraced(function* (file: JobsFile, env: object) {
  const settings = readSettings(env, file)
  const jobs = new Map<string, CatalogJob>()
  const apps = new Map<string, CatalogApp>()
  const jobsByApp = Map.groupBy(file.jobs, (job) => job.app)
  for (const [name, app] of Object.entries(file.apps)) {
    const own: Array<CatalogJob> = []
    const { mode, ...appSettings } = settings.apps.get(name)!
    for (const job of jobsByApp.get(name) ?? []) {
      own.push({
        ...job,
        cadence: yield* Effect.orDie(Effect.fromResult(parseCadence(job.schedule, job.timezone))),
        fenced: app.fenced,
        mode: settings.enabledJobs.has(job.id) ? mode : "off",
        drainSeconds: job.drainSeconds ?? Math.max(defaultDrainSeconds, job.timeoutSeconds),
        retryDelaysMs: job.idempotent ? yield* retryDelaysMs(retryBudget(job)) : [],
      })
    }
    for (const job of own) jobs.set(job.id, job)
    apps.set(name, { ...app, ...appSettings, mode, name, jobs: own })
  }

  const secrets = settings.secrets.map(Redacted.value)
  let routes: Map<string, Array<CatalogJob>> | undefined
  return Catalog.of({
    jobs,
    apps,
    settings,
    appOf: (job) => apps.get(job.app)!,
    onRoute: (app, path) => {
      routes ??= Map.groupBy(jobs.values(), (job) => job.app + routeKey(job.path))
      return routes.get(app + routeKey(path)) ?? []
    },
    redact: (text, maxLength) => redact(text, secrets, maxLength),
  })
})

export const findJob = (id: string): Effect.Effect<CatalogJob, NotFound, Catalog> =>
  Catalog.use(({ jobs }) => {
    const job = jobs.get(id)
    return job ? Effect.succeed(job) : new NotFound({ message: `The jobs file has no job "${id}".` })
  })

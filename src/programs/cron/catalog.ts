import * as Effect from "effect/Effect"
import * as Fnv1a from "effect/encoding/Fnv1a"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { maxOutputBytes, maxReportBytes } from "../../../fence/src/protocol.ts"
import { excerpt, redact } from "../../../fence/src/secrets.ts"
import { cadenceOf, singleCallAt } from "../../lib/cron/Cadence.ts"
import { readSettings } from "../../lib/cron/ReadSettings.ts"
import { routeKey } from "../../lib/cron/rules/Routing.ts"
import { Catalog, type CatalogApp, type CatalogJob } from "../../services/cron/Catalog.ts"
import { App, defaultReceiver, type Definition, type Job, type JobsFile } from "../../services/cron/JobsFile.ts"
import { retryDelaysMs } from "../platform/retryBudget.ts"

const defaultDrainSeconds = 900
const defaultRetries = 3

const retryBudget = ({ retryDelaySeconds, idempotent, retries = idempotent ? defaultRetries : 0 }: Job) =>
  retries === 0
    ? Effect.succeed([])
    : retryDelaysMs(Schedule.exponential(`${retryDelaySeconds} seconds`).pipe(Schedule.upTo({ times: retries })))

/** Whole seconds, from the job's first id, so that neither a restart nor a rename moves it. */
const jitterMsOf = ({ id, formerIds, jitterSeconds }: Job): number =>
  jitterSeconds ? (Fnv1a.hash32(formerIds?.[0] ?? id) % (jitterSeconds + 1)) * 1000 : 0

const resolveJob = (job: Job & Definition, app: CatalogApp, { source, mode }: Pick<CatalogJob, "source" | "mode">) =>
  Effect.map(retryBudget(job), (retryDelaysMs): CatalogJob => ({
    ...job,
    source,
    mode,
    retryDelaysMs,
    method: job.method ?? "GET",
    at: singleCallAt(job.schedule),
    cadence: cadenceOf(job.schedule, job.timezone),
    jitterMs: jitterMsOf(job),
    fenced: app.fenced,
    alerts: job.alerts ?? app.alerts ?? [defaultReceiver],
    drainSeconds: job.drainSeconds ?? Math.max(defaultDrainSeconds, job.timeoutSeconds),
  }))

const plainApp = Schema.decodeSync(App)({})

const removedApp = (name: string): CatalogApp => ({
  ...plainApp,
  name,
  jobs: [],
  mode: "off",
  target: Result.fail(`The jobs file has no app "${name}"`),
  gateTokens: [],
  warnings: [],
})

export const makeCatalog = Effect.fnUntraced(function* (file: JobsFile, env: object) {
  const settings = readSettings(env, file)
  const [jobs, renamed] = [new Map<string, CatalogJob>(), new Map<string, CatalogJob>()]
  const apps = new Map<string, CatalogApp>()
  const jobsByApp = Map.groupBy(file.jobs, (job) => job.app)
  for (const [name, declared] of Object.entries(file.apps)) {
    const own: Array<CatalogJob> = []
    const app = { ...declared, ...settings.apps.get(name)!, name, jobs: own }
    for (const listed of jobsByApp.get(name) ?? []) {
      const isEnabled = [listed.id, ...(listed.formerIds ?? [])].some((id) => settings.enabledJobs.has(id))
      const job = yield* resolveJob(listed, app, { source: "file", mode: isEnabled ? app.mode : "off" })
      own.push(job)
      jobs.set(job.id, job)
      for (const id of job.formerIds ?? []) renamed.set(id, job)
    }
    apps.set(name, app)
  }

  const secrets = settings.secrets.map(Redacted.value)
  const appOf = ({ app }: { readonly app: string }) => apps.get(app) ?? removedApp(app)
  let routes: Map<string, Array<CatalogJob>> | undefined
  let fingerprint: string | undefined
  return Catalog.of({
    jobs,
    apps,
    receivers: file.receivers ?? {},
    settings,
    appOf,
    inFile: (id) => jobs.get(id) ?? renamed.get(id),
    resolve: (definition) => {
      const app = appOf(definition)
      return resolveJob(definition, app, { source: "api", mode: app.mode })
    },
    fingerprint: () =>
      (fingerprint ??= Fnv1a.hash32(JSON.stringify([file, Array.from(jobs.values(), ({ mode }) => mode)])).toString(
        36,
      )),
    onRoute: (app, path) => {
      routes ??= Map.groupBy(jobs.values(), (job) => job.app + routeKey(job.path))
      return routes.get(app + routeKey(path)) ?? []
    },
    redact: (text, maxLength) => redact(text, secrets, maxLength),
    keptOf: (text) => {
      const output = text.output && excerpt(text.output, secrets, maxOutputBytes)
      const report = text.report && excerpt(text.report, secrets, maxReportBytes)
      return { ...(output && { output }), ...(report && { report }) }
    },
  })
})

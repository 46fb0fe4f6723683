/** What a job's fields must satisfy together, whether it comes from the file or is made at run time. */
import * as Result from "effect/Result"
import {
  type App,
  defaultReceiver,
  headerName,
  type JobsFile,
  maxJobBodyBytes,
  maxJobHeaderBytes,
  type Method,
  type Payload,
  type RuntimeJob,
} from "../../services/cron/JobsFile.ts"
import { parseCadence } from "./Cadence.ts"

export interface JobFault {
  readonly field: keyof RuntimeJob
  readonly problem: string
}

/** These decide where a call goes, who it is from, or how it is framed. */
export const reservedHeader =
  /^(authorization|host|cache-control|content-length|connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|x-pawl-.*)$/

const maxBodyDepth = 100

const isDeeperThan = (value: unknown, depth: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((each) => isDeeperThan(each, depth - 1)))

export const bodyText = ({ body }: Payload): string | undefined =>
  typeof body === "string" ? body : JSON.stringify(body)

export const methodOf = ({ method, body }: RuntimeJob): Method => method ?? (body === undefined ? "GET" : "POST")

function* payloadFaults(job: RuntimeJob, app: App): Generator<JobFault> {
  const headers = Object.entries(job.headers ?? {})
  const taken = [app.slotHeader, ...Object.keys(app.secretHeaders)].map((name) => name.toLowerCase())
  for (const [name] of headers) {
    if (!headerName.test(name)) yield { field: "headers", problem: `"${name.slice(0, 100)}" is not a header name` }
    if (reservedHeader.test(name.toLowerCase()) || taken.includes(name.toLowerCase())) {
      yield { field: "headers", problem: `${name} is set by Pawl` }
    }
  }
  if (headers.flat().join("").length > maxJobHeaderBytes) {
    yield { field: "headers", problem: `over the limit of ${maxJobHeaderBytes} bytes` }
  }
  if (job.body === undefined) return
  if (job.method === "GET") yield { field: "body", problem: "a GET has no body" }
  if (isDeeperThan(job.body, maxBodyDepth)) yield { field: "body", problem: `nested more than ${maxBodyDepth} deep` }
  else if (new TextEncoder().encode(bodyText(job)).length > maxJobBodyBytes) {
    yield { field: "body", problem: `over the limit of ${maxJobBodyBytes} bytes` }
  }
}

export function* routeFaults(
  { alerts = [] }: Pick<App, "alerts">,
  { receivers = {} }: Pick<JobsFile, "receivers">,
): Generator<JobFault> {
  const known = [...new Set([defaultReceiver, ...Object.keys(receivers)])]
  for (const name of alerts.filter((each) => !known.includes(each))) {
    yield { field: "alerts", problem: `"${name}" is not among the receivers (${known.join(", ")})` }
  }
}

export function* faultsOfJob(job: RuntimeJob, file: Pick<JobsFile, "apps" | "receivers">): Generator<JobFault> {
  const { apps } = file
  const app = Object.hasOwn(apps, job.app) ? apps[job.app] : undefined
  if (app === undefined) {
    return yield { field: "app", problem: `"${job.app}" is not among the apps (${Object.keys(apps).join(", ")})` }
  }
  if ((job.schedule === undefined) === (job.at === undefined)) {
    yield { field: "schedule", problem: 'give either "schedule" or, for a single call, "at"' }
  }
  const cadence = parseCadence(job.schedule ?? "@yearly", job.timezone)
  if (Result.isFailure(cadence)) yield { field: cadence.failure.field, problem: cadence.failure.message }
  else if (job.jitterSeconds && job.jitterSeconds * 1000 >= cadence.success.intervalMs) {
    yield { field: "jitterSeconds", problem: "must be shorter than the time between two slots" }
  }
  if (job.drainSeconds !== undefined && job.drainSeconds < job.timeoutSeconds) {
    yield { field: "drainSeconds", problem: `must be at least the timeout of ${job.timeoutSeconds} seconds` }
  }
  if (job.retries && !job.idempotent && !app.fenced) {
    yield { field: "retries", problem: 'in an app with no fence, only a job with "idempotent": true is retried' }
  }
  yield* routeFaults(job, file)
  yield* payloadFaults(job, app)
}

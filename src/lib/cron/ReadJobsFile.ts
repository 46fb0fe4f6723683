import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as SchemaIssue from "effect/SchemaIssue"
import { findNodeAtLocation, parseTree } from "jsonc-parser"
import { secureUrl } from "../../../fence/src/protocol.ts"
import { App, AppName, headerName, InvalidJobsFile, JobsFile } from "../../services/cron/JobsFile.ts"
import { jsoncOptions, lineAt, parseJsonc } from "../platform/Jsonc.ts"
import { faultsOfJob, methodOf, routeFaults } from "./CheckJob.ts"

interface Fault {
  readonly path: ReadonlyArray<string | number>
  readonly problem: string
}

const namesAreLike = "use lower-case letters, digits and dashes"

function* receiverFaults({ receivers = {} }: JobsFile): Generator<Fault> {
  for (const [name, { type, url, signingSecret }] of Object.entries(receivers)) {
    const path = ["receivers", name]
    if (!Schema.is(AppName)(name)) yield { path, problem: namesAreLike }
    if (url !== undefined && type !== "pagerduty") {
      yield { path: [...path, "url"], problem: 'a webhook\'s URL is a secret, so name it in "secret"' }
    }
    if (url !== undefined && !secureUrl(url))
      yield { path: [...path, "url"], problem: "use HTTPS, or HTTP on loopback" }
    if (signingSecret !== undefined && type !== "webhook") {
      yield { path: [...path, "signingSecret"], problem: "only a webhook's alerts are signed" }
    }
  }
}

function* appFaults(file: JobsFile): Generator<Fault> {
  for (const [name, app] of Object.entries(file.apps)) {
    if (!Schema.is(AppName)(name)) yield { path: ["apps", name], problem: namesAreLike }
    for (const { field, problem } of routeFaults(app, file)) yield { path: ["apps", name, field], problem }
    for (const header of Object.keys(app.secretHeaders)) {
      const path = ["apps", name, "secretHeaders", header]
      if (!headerName.test(header)) yield { path, problem: "not a header name" }
      if (header.toLowerCase() === "authorization") yield { path, problem: "this header carries the cron secret" }
    }
  }
}

function* jobFaults(file: JobsFile): Generator<Fault> {
  const ids = new Set<string>()
  for (const [index, job] of file.jobs.entries()) {
    for (const id of [job.id, ...(job.formerIds ?? [])]) {
      const field = id === job.id ? "id" : "formerIds"
      if (ids.has(id)) yield { path: ["jobs", index, field], problem: `"${id}" is used by an earlier job` }
      ids.add(id)
    }
    for (const { field, problem } of faultsOfJob(job, file)) yield { path: ["jobs", index, field], problem }
  }
}

const decode = Schema.decodeUnknownResult(JobsFile, { onExcessProperty: "error" })
const formatIssues = SchemaIssue.makeFormatterStandardSchemaV1()

const shapeFault = (error: Schema.SchemaError): Fault => {
  const [issue] = formatIssues(error.issue).issues
  const path = (issue?.path ?? []).map((key) => (typeof key === "number" ? key : String(key as string)))
  return { path, problem: issue?.message ?? error.message }
}

/** Where the value is, or for a missing key, the object that lacks it. */
const offsetOf = (source: string, path: Fault["path"]): number => {
  const root = Result.getOrUndefined(Result.try(() => parseTree(source, [], jsoncOptions)))
  const nodes = path.map((_, dropped) => root && findNodeAtLocation(root, path.slice(0, path.length - dropped)))
  return nodes.find((node) => node !== undefined)?.offset ?? 0
}

const placeOf = (path: Fault["path"]): string =>
  path.map((key, depth) => (typeof key === "number" ? `[${key}]` : depth === 0 ? key : `.${key}`)).join("")

/** Fills in the defaults. In the result, every job's app is among `apps`. */
export const readJobsFile = (content: string, file = "jobs.jsonc"): Result.Result<JobsFile, InvalidJobsFile> => {
  const source = content.replace(/^\uFEFF/, "")
  const invalid = (offset: number, problem: string) =>
    Result.fail(new InvalidJobsFile({ file, line: lineAt(source, offset), problem }))
  const refuse = ({ path, problem }: Fault) =>
    invalid(offsetOf(source, path), path.length === 0 ? problem : `${placeOf(path)}: ${problem}`)

  const json = parseJsonc(source)
  if (Result.isFailure(json)) return invalid(json.failure.offset, json.failure.problem)

  const decoded = decode(json.success)
  if (Result.isFailure(decoded)) return refuse(shapeFault(decoded.failure))
  const { apps, jobs, receivers } = decoded.success
  const plainApp = Schema.decodeSync(App)({})
  const implied = Object.keys(apps).length === 0 ? Object.fromEntries(jobs.map((job) => [job.app, plainApp])) : {}
  const read = {
    apps: { ...implied, ...apps },
    jobs: jobs.map((job) => ({ ...job, method: methodOf(job) })),
    ...(receivers && { receivers }),
  }
  const [fault] = [...receiverFaults(read), ...appFaults(read), ...jobFaults(read)]
  return fault ? refuse(fault) : Result.succeed(read)
}

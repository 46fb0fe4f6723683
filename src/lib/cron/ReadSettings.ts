/** A bad setting never stops the Worker, whose gate Vercel may depend on: it is left unused, and named in `problems`. */
import * as Base64 from "effect/encoding/Base64"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { secureUrl } from "../../../fence/src/protocol.ts"
import { type App, defaultReceiver, type JobsFile, type Receiver, secretsOf } from "../../services/cron/JobsFile.ts"
import {
  AlertFormat,
  type AlertReceiver,
  type AppSettings,
  Mode,
  namesOf,
  type Secret,
  type Settings,
} from "../../services/cron/Settings.ts"
import type { Webhook } from "../../services/platform/Webhooks.ts"

const defaultHistoryRuns = 1500
/** With the largest body and a full history for each, this many stay within an object's 10 GB. */
const maxShardJobs = 80_000

const readerOf = (env: object) => {
  const problems: Array<string> = []
  const secrets: Array<Secret> = []
  const raw = (name: string): string => {
    const value: unknown = Reflect.get(env, name)
    return typeof value === "string" || typeof value === "number" || Array.isArray(value) ? String(value) : ""
  }
  const valid = <A>(name: string, expected: string, parse: (text: string) => A | undefined): A | undefined => {
    const text = raw(name).trim()
    const value = text === "" ? undefined : parse(text)
    if (text !== "" && value === undefined) problems.push(`${name} must be ${expected}`)
    return value
  }
  const secret = (name: string, expected = "printable ASCII", test = (text: string) => /^[ -~]+$/.test(text)) =>
    valid(name, expected, (text) => {
      secrets.push(Redacted.make(text))
      return test(text) ? secrets.at(-1) : undefined
    })
  return { problems, secrets, raw, valid, secret }
}

type Reader = ReturnType<typeof readerOf>

const secure = "an HTTPS URL, or HTTP on loopback"

const secretUrl = (read: Reader, name: string) => read.secret(name, secure, (text) => secureUrl(text) !== undefined)

const tokens = (read: Reader, name: string, minLength = 1): Array<Secret> =>
  [name, `${name}_PREVIOUS`].flatMap(
    (each) => read.secret(each, `${minLength} characters or more`, (text) => text.length >= minLength) ?? [],
  )

const oneOf = <A extends string>(read: Reader, name: string, words: ReadonlyArray<A>): A | undefined =>
  read.valid(name, `one of ${words.join(", ")}`, (text) => words.find((word) => word === text.toLowerCase()))

const readTarget = (read: Reader, name: string, app: App): AppSettings["target"] => {
  const names = namesOf(name)
  const unset = (setting: string) => Result.fail(`${setting} is missing or not valid on the Worker`)
  const origin = read.valid(names.origin, `${secure}, without a path`, (text) => {
    const url = secureUrl(text)
    return url?.href === `${url?.origin}/` ? url.origin : undefined
  })
  const bearer = read.secret(names.secret)
  const key = read.secret(names.signingKey, "32 characters or more", (text) => text.length >= 32)
  // Whoever set a key does not want the bearer sent in its place.
  if (key === undefined && read.raw(names.signingKey).trim() !== "") return unset(names.signingKey)
  const secret = key ?? bearer
  const headers: Record<string, Secret> = {}
  for (const [header, setting] of Object.entries(app.secretHeaders)) {
    const value = read.secret(setting)
    if (value === undefined) return unset(setting)
    headers[header] = value
  }
  if (origin === undefined) return unset(names.origin)
  return secret === undefined
    ? unset(names.secret)
    : Result.succeed({ origin, secret, signs: key !== undefined, headers })
}

const readApp = (read: Reader, name: string, app: App): AppSettings => {
  const names = namesOf(name)
  const mode = oneOf(read, names.mode, Mode.literals) ?? "off"
  const target = readTarget(read, name, app)
  const gateTokens = tokens(read, names.gateToken, 32)
  if (mode === "active" && Result.isFailure(target)) read.problems.push(target.failure)
  if (mode !== "off" && app.fenced && gateTokens.length === 0) read.problems.push(`${names.gateToken} is not set`)
  const warnings = [names.secret, names.gateToken]
    .filter((setting) => read.raw(setting) !== read.raw(setting).trim())
    .map((setting) => `${setting} begins or ends with whitespace. Pawl drops it; a route's own check may not.`)
  return { mode, target, gateTokens, warnings }
}

const pagerDutyUrl = "https://events.pagerduty.com/v2/enqueue"

const signingKey = (read: Reader, name: string) =>
  read.valid(name, "whsec_ followed by base64", (text) => {
    read.secrets.push(Redacted.make(text))
    const bytes = Result.getOrUndefined(Base64.decode(text.replace(/^whsec_/, "")))
    return bytes?.length ? Redacted.make(bytes) : undefined
  })

const readDefaultReceiver = (read: Reader, key: Webhook["key"]): AlertReceiver | undefined => {
  const url = secretUrl(read, "CRON_CONTROL_ALERT_URL")
  const given = oneOf(read, "CRON_CONTROL_ALERT_FORMAT", AlertFormat.literals)
  if (url === undefined) return undefined
  const { hostname } = new URL(Redacted.value(url))
  const known = hostname === "hooks.slack.com" ? "slack" : /(^|\.)discord(app)?\.com$/.test(hostname) && "discord"
  return { url, key, type: given ?? (known || "webhook") }
}

const readReceiver = (read: Reader, declared: Receiver, sharedKey: Webhook["key"]): AlertReceiver | undefined => {
  const { type, secret, signingSecret } = declared
  if (type === "pagerduty") {
    const routingKey = read.secret(secret, "an integration key of 32 characters", (text) => /^\w{32}$/.test(text))
    return routingKey && { type, routingKey, url: Redacted.make(declared.url ?? pagerDutyUrl) }
  }
  const url = secretUrl(read, secret)
  if (signingSecret === undefined) return url && { type, url, key: type === "webhook" ? sharedKey : undefined }
  const key = signingKey(read, signingSecret)
  return url && key && { type, url, key }
}

const readReceivers = (read: Reader, file: JobsFile): Settings["receivers"] => {
  const key = signingKey(read, "CRON_CONTROL_ALERT_SECRET")
  const fallback = readDefaultReceiver(read, key)
  const receivers = new Map(fallback && [[defaultReceiver, fallback]])
  for (const [name, declared] of Object.entries(file.receivers ?? {})) {
    const receiver = readReceiver(read, declared, key)
    if (receiver) receivers.set(name, receiver)
    else
      read.problems.push(`The receiver ${name} gets no alerts until ${secretsOf(declared).join(" and ")} can be used`)
  }
  return receivers
}

const readAccess = (read: Reader): Settings["access"] => {
  const issuer = read.valid("CRON_CONTROL_ACCESS_TEAM", "a team domain, such as acme.cloudflareaccess.com", (text) =>
    text.includes(".") ? secureUrl(text.includes("://") ? text : `https://${text}`)?.origin : undefined,
  )
  const audience = read.raw("CRON_CONTROL_ACCESS_AUD").trim()
  if (issuer && audience) return { issuer, audience }
  if (issuer || audience) read.problems.push("Access needs both CRON_CONTROL_ACCESS_TEAM and CRON_CONTROL_ACCESS_AUD")
  return undefined
}

const readEnabled = (read: Reader, file: JobsFile): Set<string> => {
  const ids = new Set(file.jobs.flatMap((job) => [job.id, ...(job.formerIds ?? [])]))
  const listed: Array<string> = read.raw("CRON_CONTROL_ENABLED_JOBS").match(/[^\s,]+/g) ?? []
  const unknown = listed.filter((id) => id !== "*" && !ids.has(id))
  if (unknown.length > 0) {
    read.problems.push(`CRON_CONTROL_ENABLED_JOBS names jobs that the jobs file lacks: ${unknown.join(", ")}`)
  }
  return listed.includes("*") ? ids : new Set(listed)
}

const hasVersion = Schema.is(Schema.Struct({ id: Schema.String }))

export const readSettings = (env: object, file: JobsFile): Settings => {
  const read = readerOf(env)
  const version: unknown = Reflect.get(env, "WORKER_VERSION")
  const whole = (name: string, least: number, most: number) =>
    read.valid(name, `a whole number from ${least} to ${most}`, (text) =>
      /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined,
    )
  const historyRuns = whole("CRON_CONTROL_HISTORY_RUNS", 10, 100_000)
  return {
    enabledJobs: readEnabled(read, file),
    operatorTokens: tokens(read, "CRON_CONTROL_OPERATOR_TOKEN"),
    metricsTokens: tokens(read, "CRON_CONTROL_METRICS_TOKEN"),
    access: readAccess(read),
    receivers: readReceivers(read, file),
    heartbeatUrl: secretUrl(read, "CRON_CONTROL_HEARTBEAT_URL"),
    publicUrl: read.valid("CRON_CONTROL_PUBLIC_URL", secure, (text) => secureUrl(text)?.origin),
    historyRuns: historyRuns ?? defaultHistoryRuns,
    shardJobs: whole("CRON_CONTROL_SHARD_JOBS", 1, maxShardJobs) ?? maxShardJobs,
    workerVersion: hasVersion(version) ? version.id : undefined,
    apps: new Map(Object.entries(file.apps).map(([name, app]) => [name, readApp(read, name, app)])),
    secrets: read.secrets,
    problems: read.problems,
  }
}

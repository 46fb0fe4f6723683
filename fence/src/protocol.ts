/** What the fence and the cron Worker say to each other. Both sides import this file, so they cannot disagree. */

export type Owner = "vercel" | "cloudflare"

/** On Pawl's calls: a fresh id that the receipt must echo, which no cached reply can. */
export const callHeader = "x-pawl-call"
export const jobHeader = "x-pawl-job"
/** On a signed call: the SHA-256 of its body, in hex. */
export const digestHeader = "x-pawl-digest"
export const receiptHeader = "x-pawl-receipt"
/** On the reply of an app that has no fence: the run's report, percent-encoded. */
export const reportHeader = "x-pawl-report"
export const defaultSlotHeader = "X-Cron-Slot"

/** How much is kept of a failed run's reply or error, and of any run's report. */
export const maxOutputBytes = 2048
export const maxReportBytes = 500

/** In the gate's route, in place of a job id: find the job by the path that was called. */
export const jobByPath = "-"

/** Begins the bearer of a doctor's probe, which proves knowledge of the secret and can start nothing. */
export const probePrefix = "pawl-probe."

/** Begin the bearers of a signed call and of a signed probe. */
export const signedPrefix = "pawl-signed."
export const signedProbePrefix = `${probePrefix}signed.`

/** The gate's answer to a call from no known scheduler, at a path or with a method that no job has. */
export const notAJob = "not-a-job"

export const results = [
  "ok",
  /** The handler has answered, and its run goes on. The gate will hear how it ends. */
  "running",
  "failed",
  /** The handler succeeded, but the gate did not confirm the completion. */
  "unacknowledged",
  /** The gate said no. The detail is its reason. */
  "refused",
  "wrong-secret",
  "no-secret",
  "no-slot",
  "gate-not-configured",
  "wrong-gate-token",
  "gate-unreachable",
  "unknown-job",
  "preview",
  /** A probe found the secret and the gate in order. The detail is the job that a call from Vercel would run. */
  "ready",
] as const

export type Result = (typeof results)[number]

export interface Receipt {
  readonly call: string
  readonly result: Result
  readonly detail: string
}

export const writeReceipt = ({ call, result, detail }: Receipt): string =>
  new URLSearchParams({ call, result, detail }).toString()

export const readReceipt = (header: string | null): Receipt | undefined => {
  const fields = new URLSearchParams(header ?? "")
  const result = results.find((known) => known === fields.get("result"))
  return result && { call: fields.get("call") ?? "", result, detail: fields.get("detail") ?? "" }
}

/** Matches a JSON object that has all of these values at its top level. */
export type FailurePattern = Readonly<Record<string, string | number | boolean | null>>

export const parseJson = (text: string): unknown => {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** What in a reply's JSON says that the run failed, whatever the status: `"ok": false`, or one of the app's patterns. */
export const failureIn = (json: unknown, patterns: ReadonlyArray<FailurePattern> = []): string | undefined => {
  if (typeof json !== "object" || json === null) return undefined
  return [{ ok: false }, ...patterns]
    .map((pattern) => Object.entries(pattern))
    .find((fields) => fields.every(([key, value]) => Reflect.get(json, key) === value))
    ?.map(([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`)
    .join(", ")
}

export const isLoopback = (url: URL): boolean => ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname)

/** Secrets travel only over HTTPS, or within one machine. */
export const secureUrl = (text: string): URL | undefined => {
  const url = URL.canParse(text) ? new URL(text) : undefined
  return url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url)) ? url : undefined
}

/** An app's name as it appears in the names of settings. */
export const settingName = (app: string): string => app.toUpperCase().replaceAll("-", "_")

/** Makes and manages an app's jobs at run time. Every method is safe to repeat. */
import { secureUrl } from "./protocol.ts"

interface Call {
  /** The route, on the app's own origin. */
  readonly path: string
  /** "web" by default. */
  readonly app?: string
  /** GET by default, or POST if there is a body. */
  readonly method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE"
  readonly headers?: Readonly<Record<string, string>>
  /** JSON, or a string that is sent as it is. Up to 64 KB. */
  readonly body?: unknown
}

/** As in the jobs file. */
interface Policy {
  readonly jitterSeconds?: number
  readonly timeoutSeconds?: number
  readonly idempotent?: boolean
  readonly retries?: number
  readonly retryDelaySeconds?: number
  readonly drainSeconds?: number
  readonly latenessSeconds?: number
  readonly catchUp?: "none" | "latest" | "all"
  readonly catchUpSeconds?: number
  /** Receivers of the jobs file, in place of its app's. */
  readonly alerts?: ReadonlyArray<string>
  readonly description?: string
}

type Timing =
  | { readonly schedule: string; readonly timezone?: string; readonly at?: never }
  /** A single call, up to a year ahead. */
  | { readonly at: Date | string; readonly schedule?: never }

export type JobInput = Call & Policy & Timing

/** Times are ISO 8601. */
export interface Job {
  readonly id: string
  readonly app: string
  readonly path: string
  readonly source: "file" | "api"
  readonly schedule: string | null
  readonly timezone: string
  readonly at: string | null
  readonly status: "idle" | "waiting" | "running" | "blocked" | "stopped" | "dormant" | "finished"
  readonly nextSlot: string | null
  readonly lastOkAt: string | null
}

export interface JobDetail extends Job, Pick<Call, "method" | "headers" | "body"> {
  /** The newest hundred. */
  readonly runs: ReadonlyArray<{
    readonly slot: string
    readonly outcome: "running" | "ok" | "failed" | "unknown" | "skipped" | "missed"
    readonly cause?: string
  }>
}

export interface Refusal {
  readonly id: string
  readonly reason: string
  readonly message: string
}

/** One job, several, or every job made at run time whose id has a prefix. */
export type Selection = string | ReadonlyArray<string> | { readonly prefix: string }

export class JobsError extends Error {
  override readonly name = "JobsError"
  readonly status: number
  /** The jobs that were refused. Any others in the same call were changed. */
  readonly refused: ReadonlyArray<Refusal>

  constructor(status: number, message: string, refused: ReadonlyArray<Refusal> = []) {
    super(message)
    this.status = status
    this.refused = refused
  }
}

export interface JobsOptions {
  /** The cron Worker's origin. */
  readonly url: string
  readonly token: string
  readonly fetch?: (url: string, init: RequestInit) => Promise<Response>
}

const maxBatchItems = 1000
/** A request may have 8 MiB, and a character takes three bytes at most. */
const maxBatchLength = 2_000_000

function* batchesOf<Item>(items: Iterable<Item>): Generator<Array<Item>> {
  let [batch, length]: [Array<Item>, number] = [[], 0]
  for (const item of items) {
    batch.push(item)
    length += JSON.stringify(item).length
    if (batch.length < maxBatchItems && length < maxBatchLength) continue
    yield batch
    ;[batch, length] = [[], 0]
  }
  if (batch.length > 0) yield batch
}

const throwIfAny = (refused: ReadonlyArray<Refusal>): void => {
  const more = refused.length > 1 ? ` ${refused.length - 1} more were refused.` : ""
  if (refused[0]) throw new JobsError(409, refused[0].message + more, refused)
}

interface Reply {
  readonly jobs: Array<Job>
  readonly next: string | null
  readonly count: number
  readonly created: number
  readonly updated: number
  readonly refused: Array<Refusal>
}

export const jobsClient = ({ url, token, fetch = globalThis.fetch }: JobsOptions) => {
  const origin = secureUrl(url)?.origin
  if (origin === undefined) throw new TypeError("The cron Worker's address must be HTTPS, or HTTP on loopback.")

  const send = async <Answer = Reply>(method: string, path: string, body?: object): Promise<Answer> => {
    const response = await fetch(`${origin}/control${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      redirect: "manual",
      ...(body && { body: JSON.stringify(body) }),
    })
    if (response.ok) return (await response.json()) as Answer
    const { message } = (await response.json().catch(() => ({}))) as { message?: string }
    throw new JobsError(response.status, message ?? `The cron Worker answered ${response.status}.`)
  }

  /** Throws, once the rest are stored, if any is refused. */
  const putMany = async (jobs: Iterable<JobInput & { readonly id: string }>) => {
    const [done, refused] = [{ created: 0, updated: 0 }, [] as Array<Refusal>]
    for (const batch of batchesOf(jobs)) {
      const reply = await send("PUT", "/jobs", { jobs: batch })
      done.created += reply.created
      done.updated += reply.updated
      refused.push(...reply.refused)
    }
    throwIfAny(refused)
    return done
  }

  /** Gives the number of jobs that it was done to. */
  const change = (action: string) => async (selection: Selection) => {
    const ids = typeof selection === "string" ? [selection] : selection
    const parts =
      "prefix" in ids ? [{ prefix: ids.prefix, source: "api" }] : [...batchesOf(ids)].map((ids) => ({ ids }))
    const refused: Array<Refusal> = []
    let count = 0
    for (const part of parts) {
      for (let after: string | null | undefined; after !== null;) {
        const reply: Reply = await send("POST", "/bulk", { action, ...part, after })
        count += reply.count
        refused.push(...reply.refused)
        after = reply.next
      }
    }
    throwIfAny(refused)
    return count
  }

  return {
    putMany,
    /** Makes or replaces a job. A run under way goes on, and a pause stays. */
    put: async (id: string, job: JobInput) => ({ created: (await putMany([{ ...job, id }])).created === 1 }),
    get: async (id: string) => {
      // In a URL these would name the list of jobs, or what is above it.
      if (["", ".", ".."].includes(id)) return undefined
      return send<JobDetail>("GET", `/jobs/${encodeURIComponent(id)}`).catch((error: unknown) => {
        if (error instanceof JobsError && error.status === 404) return undefined
        throw error
      })
    },
    /** Those of them that exist, in no order. */
    getMany: async (ids: Iterable<string>) => {
      const jobs: Array<Job> = []
      for (const batch of batchesOf(ids))
        jobs.push(...(await send("POST", "/bulk", { action: "read", ids: batch })).jobs)
      return jobs
    },
    /** The jobs made at run time, by id. */
    async *list({ prefix = "" } = {}): AsyncGenerator<Job> {
      for (let after: string | null = ""; after !== null;) {
        const query = new URLSearchParams({ prefix, source: "api", ...(after && { after }) })
        const page: Reply = await send("GET", `/jobs?${query.toString()}`)
        yield* page.jobs
        after = page.next
      }
    },
    pause: change("stop"),
    resume: change("resume"),
    delete: change("delete"),
  }
}

export type JobsClient = ReturnType<typeof jobsClient>

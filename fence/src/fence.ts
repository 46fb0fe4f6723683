import { type Budget, makeBudget } from "./budget.ts"
import { type Caller, callerOf } from "./caller.ts"
import { type Answer, ask, type Gate } from "./gate.ts"
import {
  defaultSlotHeader,
  jobByPath,
  type Owner,
  probePrefix,
  receiptHeader,
  type Result,
  saysNotOk,
  writeReceipt,
} from "./protocol.ts"
import { bearerOf, isAmong, probeBearer, redact } from "./secrets.ts"
import { readSettings } from "./settings.ts"

export { type Budget, BudgetExceeded } from "./budget.ts"

/** What a handler is told. `job`, `slot` and `fencingToken` come from the gate, and are undefined without one. */
export interface Run<Unit extends string = string> extends Budget<Unit> {
  readonly owner: Owner
  readonly operationId: string
  readonly job: string | undefined
  /** The time that this run is for, in epoch milliseconds. Use it in place of the clock. */
  readonly slot: number | undefined
  /** Higher at each admission of the job. A store that remembers the highest can refuse a straggler's writes. */
  readonly fencingToken: number | undefined
}

export interface FenceOptions<Unit extends string = string, Rest extends Array<unknown> = []> {
  /** The job's id. By default the gate finds the job by the request's path, so only a rewritten route needs it. */
  readonly job?: string
  /** The app's name in the jobs file, which also names its settings. "web" by default. */
  readonly app?: string
  /** Bounds on the work of one call from Pawl, such as `{ pages: 20, rows: 500 }`. */
  readonly budget?: Readonly<Record<Unit, number>>
  /** The variable to read when `CRON_SECRET` is absent, such as "VERCEL_CRON_SECRET". Empty is not absent. */
  readonly secretFallback?: string
  readonly slotHeader?: string
  /** Further attempts at a gate call that got no answer. None by default. */
  readonly gateRetries?: number
  /** Where settings are read at each request: `process.env` by default. In a Worker, `(env) => env`. */
  readonly env?: Readonly<Record<string, string | undefined>> | ((...rest: Rest) => object)
  readonly fetch?: Gate["fetch"]
}

const statuses: Partial<Record<Result, number>> = {
  ready: 200,
  "no-slot": 400,
  "wrong-secret": 401,
  refused: 409,
  failed: 500,
  unacknowledged: 500,
}

const stamp = (response: Response, { call }: Caller, result: Result, detail: string): Response => {
  response.headers.set(receiptHeader, writeReceipt({ call, result, detail }))
  response.headers.set("cache-control", "no-store")
  return response
}

const answer = (caller: Caller, result: Result, detail: string): Response => {
  const body = { ok: result === "ready", reason: result === "refused" ? detail : result, detail }
  return stamp(Response.json(body, { status: statuses[result] ?? 503 }), caller, result, detail)
}

/** Some clients, such as Supabase's, give errors that are plain objects with a message. */
const describe = (error: unknown): string => {
  if (error instanceof Error || typeof error !== "object" || error === null) return String(error)
  return "message" in error && typeof error.message === "string" ? error.message : "an object"
}

/** Reads the reply to its end, since a handler that streams is still working. */
const finish = async (work: () => Response | Promise<Response>): Promise<{ response?: Response; fault?: string }> => {
  try {
    const reply = await work()
    const body = reply.body && (await reply.arrayBuffer())
    const response = new Response(body, reply)
    if (!reply.ok) return { response, fault: `The handler answered ${reply.status}` }
    if (body && saysNotOk(new TextDecoder().decode(body))) return { response, fault: 'The handler said "ok": false' }
    return { response }
  } catch (error) {
    console.error(error)
    return { fault: `The handler threw ${describe(error)}` }
  }
}

interface Operation {
  readonly id: string
  readonly caller: Caller
  readonly budget: ReturnType<typeof makeBudget>
  readonly secrets: ReadonlyArray<string>
  tell(command: object): Promise<Answer>
}

const operate = async (operation: Operation, work: () => Response | Promise<Response>): Promise<Response> => {
  const { id, caller, budget } = operation
  const { response, fault } = await finish(work)
  const exceeded = budget.exceeded()
  if (response === undefined || fault !== undefined || exceeded) {
    const cause = redact(exceeded?.message ?? fault ?? "", operation.secrets)
    await operation.tell({ kind: "fail", id, cause, keep: exceeded !== undefined })
    return response && !exceeded ? stamp(response, caller, "failed", cause) : answer(caller, "failed", cause)
  }
  const completion = await operation.tell({ kind: "complete", id })
  return completion.ok ? stamp(response, caller, "ok", id) : answer(caller, "unacknowledged", completion.detail)
}

const processEnv = (): object => (globalThis as { process?: { env: object } }).process?.env ?? {}

/**
 * Guards a cron route: checks the bearer, takes the slot at the gate, runs `handler`, and reports how it ended.
 * A throw, a status outside 2xx or a JSON body with `"ok": false` is a failure. Arguments after the request pass through.
 */
export const fence =
  <Unit extends string = string, Rest extends Array<unknown> = [], In extends Request = Request>(
    handler: (request: In, run: Run<Unit>, ...rest: Rest) => Response | Promise<Response>,
    options: FenceOptions<Unit, Rest> = {},
  ): ((request: In, ...rest: Rest) => Promise<Response>) =>
  async (request, ...rest) => {
    const { app = "web", slotHeader = defaultSlotHeader, env = processEnv() } = options
    const settings = readSettings(typeof env === "function" ? env(...rest) : env, app, options.secretFallback)
    const caller = callerOf(request, slotHeader)
    const { owner, slot, route } = caller

    const bearer = bearerOf(request.headers.get("authorization"))
    const probing = bearer.startsWith(probePrefix)
    const { secrets } = settings
    if (secrets.length === 0) return answer(caller, "no-secret", "CRON_SECRET is empty or not set on the app")
    const accepted = probing ? await Promise.all(secrets.map((secret) => probeBearer(secret, caller.call))) : secrets
    if (!isAmong(bearer, accepted)) return answer(caller, "wrong-secret", "The bearer is not the app's CRON_SECRET")

    const id = crypto.randomUUID()
    const budget = makeBudget<Unit>((owner === "cloudflare" && options.budget) || {})
    const work = ({ job, slot, fencingToken }: Partial<Run>) =>
      handler(request, { ...budget, owner, operationId: id, job, slot, fencingToken }, ...rest)

    if (settings.gate.state !== "ready") {
      const { state, detail } = settings.gate
      if (state !== "broken" && owner === "vercel" && !probing) return work({})
      return answer(caller, state === "preview" ? "preview" : "gate-not-configured", detail)
    }
    const { origin, token } = settings.gate
    const { gateRetries = 0, fetch = globalThis.fetch } = options
    const gate = { url: `${origin}/${app}-crons`, token, retries: gateRetries, fetch }
    if (Number.isNaN(slot)) return answer(caller, "no-slot", `The fence expects epoch milliseconds in ${slotHeader}`)

    if (probing) {
      const found = await ask(gate, options.job ?? jobByPath, { kind: "probe", ...route })
      return found.ok ? answer(caller, "ready", found.job) : answer(caller, found.result, found.detail)
    }

    const acquire = {
      kind: "acquire",
      owner,
      id,
      slot,
      deployment: settings.deployment,
      ...(caller.job === undefined && route),
    }
    const admission = await ask(gate, caller.job ?? options.job ?? jobByPath, acquire)
    if (!admission.ok) return answer(caller, admission.result, admission.detail)
    const tell = (command: object) => ask(gate, admission.job, { ...command, fencingToken: admission.fencingToken })
    return operate({ id, caller, budget, secrets: [...secrets, token], tell }, () => work(admission))
  }

/** The fence itself, whatever shape the request and the handler have. */
import { authenticate } from "./authenticate.ts"
import { keepAlive, makeBackground, mustHoldReply, type Work } from "./background.ts"
import { type Budget, makeBudget } from "./budget.ts"
import { type Caller, callerOf, type Incoming } from "./caller.ts"
import { ask, type Gate, isUnheard, keepTelling } from "./gate.ts"
import { operate } from "./operation.ts"
import { defaultSlotHeader, failureIn, jobByPath, notAJob } from "./protocol.ts"
import { answer } from "./replies.ts"
import { secretsIn } from "./secrets.ts"
import { readSettings } from "./settings.ts"

/** What a handler is told. `job`, `slot` and `fencingToken` come from the gate, and are undefined without one. */
export interface Run<Unit extends string = string> extends Budget<Unit> {
  readonly owner: Caller["owner"]
  readonly operationId: string
  readonly job: string | undefined
  /** The time that this run is for, in epoch milliseconds. Use it in place of the clock. */
  readonly slot: number | undefined
  /** Higher at each admission of the job. A store that remembers the highest can refuse a straggler's writes. */
  readonly fencingToken: number | undefined
  /** Work that goes on after the reply. The run ends when it does, and fails if it throws. */
  readonly waitUntil: (work: Work) => void
  /** Shows up to 500 bytes beside the run in its history, such as `{ sent: 412 }`. The last call counts. */
  readonly report: (summary: string | object) => void
}

export interface FenceOptions<Unit extends string = string, Rest extends Array<unknown> = []> {
  /** The job's id. By default the gate finds the job by the request's path, so only a rewritten route needs it. */
  readonly job?: string
  /** The app's name in the jobs file, which also names its settings. "web" by default. */
  readonly app?: string
  /** Bounds on the work of one call from Pawl, such as `{ pages: 20, rows: 500 }`. */
  readonly budget?: Readonly<Record<Unit, number>>
  /** Whether a 2xx reply is a failure. `json` is its body, or undefined if that is not JSON. */
  // oxlint-disable-next-line typescript/no-explicit-any -- As `Response.json` gives it: only the app knows its shape.
  readonly failsWhen?: (json: any, response: Response) => boolean
  /** The variable to read when `CRON_SECRET` is absent, such as "VERCEL_CRON_SECRET". Empty is not absent. */
  readonly secretFallback?: string
  readonly slotHeader?: string
  /** Further attempts at a gate call that got no answer. None by default. */
  readonly gateRetries?: number
  /** Where settings are read at each request: `process.env` by default. In a Worker, `(env) => env`. */
  readonly env?: Readonly<Record<string, string | undefined>> | ((...rest: Rest) => object)
  readonly fetch?: Gate["fetch"]
}

const processEnv = (): object => (globalThis as { process?: { env: object } }).process?.env ?? {}

/** Never throws: a report must not fail a run whose work is done. */
const textOf = (summary: string | object): string => {
  try {
    const withBigInts = (_: string, value: unknown) => (typeof value === "bigint" ? String(value) : value)
    return typeof summary === "string" ? summary : JSON.stringify(summary, withBigInts)
  } catch {
    return "The report could not be written as JSON"
  }
}

export const guard = async <Unit extends string, Rest extends Array<unknown>>(
  incoming: Incoming,
  handler: (run: Run<Unit>) => Response | Promise<Response>,
  options: FenceOptions<Unit, Rest>,
  rest: Rest,
): Promise<Response> => {
  const { app = "web", slotHeader = defaultSlotHeader, env = processEnv() } = options
  const variables = typeof env === "function" ? env(...rest) : env
  const settings = readSettings(variables, app, options.secretFallback)
  const caller = callerOf(incoming, slotHeader)
  const { owner, slot, route } = caller
  const credential = await authenticate(incoming, caller, settings)
  if (!credential.ok) return answer(caller, credential.result, credential.detail)

  const id = crypto.randomUUID()
  const budget = makeBudget<Unit>((owner === "cloudflare" && options.budget) || {})
  const background = makeBackground()
  let reported: string | undefined
  const report = (summary: string | object) => void (reported = textOf(summary))
  const work = ({ job, slot, fencingToken }: Partial<Run>) =>
    handler({ ...budget, waitUntil: background.waitUntil, report, owner, operationId: id, job, slot, fencingToken })
  const workWithoutGate = async () => {
    try {
      return await work({})
    } finally {
      if (background.hasWork()) {
        const settled = background.settle()
        keepAlive(settled, rest)
        if (mustHoldReply()) await settled
      }
    }
  }

  if (settings.gate.state !== "ready") {
    const { state, detail } = settings.gate
    if (state !== "broken" && owner !== "cloudflare" && !credential.isProbe) return workWithoutGate()
    return answer(caller, state === "preview" ? "preview" : "gate-not-configured", detail)
  }
  const { origin, token } = settings.gate
  const { gateRetries = 0, fetch = globalThis.fetch } = options
  const gate = { url: `${origin}/${app}-crons`, token, retries: gateRetries, fetch }
  if (Number.isNaN(slot)) return answer(caller, "no-slot", `The fence expects epoch milliseconds in ${slotHeader}`)

  if (credential.isProbe) {
    const found = await ask(gate, options.job ?? jobByPath, { kind: "probe", ...route })
    return found.ok ? answer(caller, "ready", found.job) : answer(caller, found.result, found.detail)
  }

  const admission = await ask(gate, caller.job ?? options.job ?? jobByPath, {
    kind: "acquire",
    owner: owner === "other" ? "vercel" : owner,
    id,
    slot,
    deployment: settings.deployment,
    ...(caller.job === undefined && route),
    ...(owner === "other" && { unmarked: { method: incoming.method } }),
    ...(credential.isSigned && { call: caller.call }),
  })
  if (isUnheard(admission) && caller.job !== undefined) {
    const cause = "The gate's admission never reached the fence, so the handler did not run"
    keepAlive(keepTelling(gate, caller.job, { kind: "fail", id, cause }), rest)
  }
  if (!admission.ok) {
    return admission.detail === notAJob ? workWithoutGate() : answer(caller, admission.result, admission.detail)
  }
  return operate({
    id,
    caller,
    budget,
    background,
    secrets: () => [...settings.secrets, ...settings.signingKeys, token, ...secretsIn(variables)],
    report: () => reported,
    work: () => work(admission),
    faultIn: (json, response) => {
      const said = failureIn(json, admission.failsWhen)
      if (said !== undefined) return `The handler said ${said}`
      return options.failsWhen?.(json, response) ? "The handler's reply is a failure by `failsWhen`" : undefined
    },
    keepAlive: (conclusion) => keepAlive(conclusion, rest),
    tell: async (command) => {
      const ending = { ...command, fencingToken: admission.fencingToken }
      const told = await ask(gate, admission.job, ending)
      if (isUnheard(told)) keepAlive(keepTelling(gate, admission.job, ending), rest)
      return told
    },
  })
}

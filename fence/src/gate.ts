import type { FailurePattern, Result } from "./protocol.ts"

const deadlineMs = 10_000
const firstRetryDelayMs = 250
const laterAttempts = 20
const laterDelayMs = 3000

export interface Gate {
  readonly url: string
  readonly token: string
  readonly retries: number
  readonly fetch: (url: string, init: RequestInit) => Promise<Response>
}

export interface Admission {
  readonly ok: true
  readonly job: string
  readonly slot?: number
  readonly fencingToken?: number
  readonly failsWhen?: ReadonlyArray<FailurePattern>
}

export type Answer = Admission | { readonly ok: false; readonly result: Result; readonly detail: string }

const no = (result: Result, detail: string): Answer => ({ ok: false, result, detail })

const sleep = (millis: number) => new Promise((resolve) => setTimeout(resolve, millis))

export const isUnheard = (answer: Answer): boolean => !answer.ok && answer.result === "gate-unreachable"

const askOnce = async ({ url, token, fetch }: Gate, job: string, command: object): Promise<Answer> => {
  const deadline = new AbortController()
  const timer = setTimeout(() => deadline.abort(), deadlineMs)
  try {
    const response = await fetch(`${url}/${encodeURIComponent(job)}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(command),
      redirect: "manual",
      signal: deadline.signal,
    })
    const body = (await response.json().catch(() => ({}))) as { ok?: boolean; reason?: string; message?: string }
    if (response.status === 200 && body.ok === true) return { job, ...body, ok: true }
    if (response.status === 409 && body.reason) return no("refused", body.reason)
    if (response.status === 401) return no("wrong-gate-token", body.message ?? "The gate refused the app's token")
    if (response.status === 404 && body.message) return no("unknown-job", body.message)
    return no("gate-unreachable", `The gate answered ${response.status}. ${body.message ?? ""}`.trim())
  } catch {
    return no("gate-unreachable", deadline.signal.aborted ? "The gate took over 10 s" : "The gate could not be reached")
  } finally {
    clearTimeout(timer)
  }
}

/** Never throws. Asking again is safe, since the gate knows each command by its operation id. */
export const ask = async (gate: Gate, job: string, command: object): Promise<Answer> => {
  for (let retry = 0; ; retry++) {
    const answer = await askOnce(gate, job, command)
    if (!isUnheard(answer) || retry >= gate.retries) return answer
    await sleep(firstRetryDelayMs * 2 ** retry)
  }
}

/** For a minute, so as to outlast a restart of the gate. Until it hears that a run has ended, the run holds a lane. */
export const keepTelling = async (gate: Gate, job: string, command: object): Promise<Answer> => {
  for (let attempt = 1; ; attempt++) {
    await sleep(laterDelayMs)
    const answer = await askOnce(gate, job, command)
    if (!isUnheard(answer) || attempt === laterAttempts) return answer
  }
}

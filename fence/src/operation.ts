/** An admitted run: from the handler's start, through any work after its reply, to the gate's hearing how it ended. */
import { type makeBackground, mustHoldReply } from "./background.ts"
import type { makeBudget } from "./budget.ts"
import type { Caller } from "./caller.ts"
import type { Answer } from "./gate.ts"
import { maxOutputBytes, maxReportBytes, parseJson } from "./protocol.ts"
import { answer, stamp } from "./replies.ts"
import { excerpt, redact, sanitize } from "./secrets.ts"

export interface Operation {
  readonly id: string
  readonly caller: Caller
  readonly budget: ReturnType<typeof makeBudget>
  readonly background: ReturnType<typeof makeBackground>
  secrets(): ReadonlyArray<string>
  /** What the handler last gave to `run.report`. */
  report(): string | undefined
  work(): Response | Promise<Response>
  /** Why a 2xx reply is a failure, if it is. */
  faultIn(json: unknown, response: Response): string | undefined
  keepAlive(work: Promise<unknown>): void
  tell(command: object): Promise<Answer>
}

interface Handled {
  readonly response?: Response
  readonly fault?: string | undefined
  /** The reply or the error, if there is a fault. */
  readonly output?: string
}

/** Some clients, such as Supabase's, give errors that are plain objects with a message. */
const describe = (error: unknown): string => {
  if (error instanceof Error || typeof error !== "object" || error === null) return String(error)
  return "message" in error && typeof error.message === "string" ? error.message : "an object"
}

/** An error's stack and those of its causes, since `fetch` and most clients put the reason there. */
const traceOf = (error: unknown, depth = 0): string => {
  if (!(error instanceof Error)) return describe(error)
  const frames = error.stack?.split("\n").filter((line) => /^\s+at /.test(line)) ?? []
  const cause = error.cause === undefined || depth === 3 ? [] : [`Caused by ${traceOf(error.cause, depth + 1)}`]
  return [String(error), ...frames.slice(0, 5), ...cause].join("\n")
}

/** Reads the reply to its end, since a handler that streams is still working. */
const handle = async (operation: Operation): Promise<Handled> => {
  try {
    const reply = await operation.work()
    const body = reply.body && (await reply.arrayBuffer())
    const response = new Response(body, reply)
    const output = new TextDecoder().decode(body ?? undefined)
    const fault = reply.ok ? operation.faultIn(parseJson(output), response) : `The handler answered ${reply.status}`
    return fault === undefined ? { response } : { response, fault, output }
  } catch (error) {
    console.error(error)
    return { fault: `The handler threw ${describe(error)}`, output: traceOf(error) }
  }
}

const unseenWork =
  "The handler answered 202 and gave no work to run.waitUntil, so the fence cannot tell when or how the run ends"

const conclude = async (operation: Operation, { response, fault, output }: Handled): Promise<Response> => {
  const { id, caller, budget, background } = operation
  const errors = await background.settle()
  const exceeded = budget.exceeded()
  const mayBeRunning = response?.status === 202 && !background.hasWork()
  const cause =
    exceeded?.message ??
    fault ??
    (errors.length > 0 ? `The work after the reply threw ${describe(errors[0])}` : undefined) ??
    (mayBeRunning ? unseenWork : undefined)
  const kept = (text: string | undefined, maxBytes: number) => text && excerpt(text, operation.secrets(), maxBytes)
  const report = kept(operation.report(), maxReportBytes)
  if (response === undefined || cause !== undefined) {
    const detail = redact(sanitize(cause ?? "", operation.secrets()), [])
    await operation.tell({
      kind: "fail",
      id,
      cause: detail,
      keep: exceeded !== undefined || mayBeRunning,
      output: kept(output ?? errors.map((error) => traceOf(error)).join("\n"), maxOutputBytes) || undefined,
      report,
    })
    const showsFailure = response && !exceeded && fault !== undefined
    return showsFailure ? stamp(response, caller, "failed", detail) : answer(caller, "failed", detail)
  }
  const completion = await operation.tell({ kind: "complete", id, report })
  return completion.ok ? stamp(response, caller, "ok", id) : answer(caller, "unacknowledged", completion.detail)
}

export const operate = async (operation: Operation): Promise<Response> => {
  const { id, caller, background } = operation
  const handled = await handle(operation)
  if (!background.hasWork()) return conclude(operation, handled)
  const early = mustHoldReply() ? undefined : handled.response?.clone()
  const conclusion = conclude(operation, handled)
  operation.keepAlive(conclusion)
  return early ? stamp(early, caller, "running", id) : conclusion
}

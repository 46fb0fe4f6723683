import type { Caller } from "./caller.ts"
import { receiptHeader, type Result, writeReceipt } from "./protocol.ts"

const statuses: Partial<Record<Result, number>> = {
  ready: 200,
  "no-slot": 400,
  "wrong-secret": 401,
  refused: 409,
  failed: 500,
  unacknowledged: 500,
}

export const stamp = (response: Response, { call }: Caller, result: Result, detail: string): Response => {
  response.headers.set(receiptHeader, writeReceipt({ call, result, detail }))
  response.headers.set("cache-control", "no-store")
  return response
}

/** The fence's own reply, in place of the handler's. */
export const answer = (caller: Caller, result: Result, detail: string): Response => {
  const body = { ok: result === "ready", reason: result === "refused" ? detail : result, detail }
  return stamp(Response.json(body, { status: statuses[result] ?? 503 }), caller, result, detail)
}

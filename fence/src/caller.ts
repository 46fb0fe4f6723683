import { callHeader, jobHeader, type Owner } from "./protocol.ts"

/** The parts of a request that the fence reads, from a `Request` or from Node. */
export interface Incoming {
  readonly method: string
  /** With its query. */
  readonly path: string
  header(name: string): string | undefined
  /** Read only for a signed call. The handler can still read it afterwards. */
  body(): Promise<string | Uint8Array<ArrayBuffer>>
}

/** What a request says about itself. None of it grants anything: the bearer and the gate decide. */
export interface Caller {
  /** "other" has the marks of neither scheduler: a person, the app itself, or a scheduler such as a workflow. */
  readonly owner: Owner | "other"
  /** Empty unless Pawl is calling. */
  readonly call: string
  readonly job: string | undefined
  /** NaN when Pawl's call lacks it. Vercel's cron jobs send none, and the gate derives it. */
  readonly slot: number | undefined
  /** By these the gate tells apart the jobs that share a route. */
  readonly route: { readonly path: string; readonly schedule: string | undefined }
}

export const callerOf = (incoming: Incoming, slotHeader: string): Caller => {
  const route = { path: incoming.path, schedule: incoming.header("x-vercel-cron-schedule") }
  const [call, slot] = [incoming.header(callHeader), incoming.header(slotHeader)]
  if (call === undefined && slot === undefined) {
    const scheduledAt = Date.parse(incoming.header("ce-vssscheduledat") ?? "") || undefined
    const isVercel = route.schedule || scheduledAt || incoming.header("user-agent")?.startsWith("vercel-cron/")
    return { owner: isVercel ? "vercel" : "other", call: "", job: undefined, slot: scheduledAt, route }
  }
  const job = incoming.header(jobHeader)
  return { owner: "cloudflare", call: call ?? "", job, slot: /^\d{1,15}$/.test(slot ?? "") ? Number(slot) : NaN, route }
}

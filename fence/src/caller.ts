import { callHeader, jobHeader, type Owner } from "./protocol.ts"

/** What a request says about itself. None of it grants anything: the bearer and the gate decide. */
export interface Caller {
  readonly owner: Owner
  /** Empty unless Pawl is calling. */
  readonly call: string
  readonly job: string | undefined
  /** NaN when Pawl's call lacks it. Vercel's cron jobs send none, and the gate derives it. */
  readonly slot: number | undefined
  /** By these the gate tells apart the jobs that share a route. */
  readonly route: { readonly path: string; readonly schedule: string | undefined }
}

export const callerOf = ({ headers, url }: Request, slotHeader: string): Caller => {
  const { pathname, search } = new URL(url)
  const route = { path: pathname + search, schedule: headers.get("x-vercel-cron-schedule") ?? undefined }
  const [call, slot] = [headers.get(callHeader), headers.get(slotHeader)]
  if (call === null && slot === null) {
    const scheduledAt = Date.parse(headers.get("ce-vssscheduledat") ?? "")
    return { owner: "vercel", call: "", job: undefined, slot: scheduledAt || undefined, route }
  }
  const job = headers.get(jobHeader) ?? undefined
  return { owner: "cloudflare", call: call ?? "", job, slot: /^\d{1,15}$/.test(slot ?? "") ? Number(slot) : NaN, route }
}

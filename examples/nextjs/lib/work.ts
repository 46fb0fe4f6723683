import { setTimeout } from "node:timers/promises"
import type { Run } from "pawl-fence"

/** Stands for a job's work: it takes a moment, and each time that it is done shows in the log. */
export const work = async (what: string, { job, slot, owner, fencingToken }: Run): Promise<Response> => {
  console.log(JSON.stringify({ ran: what, job, slot, owner, fencingToken }))
  await setTimeout(1500)
  return Response.json({ ok: true })
}

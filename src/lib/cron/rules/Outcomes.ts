/** What follows when a run ends: a retry, the breaker, an incident or a recovery. Gate and ledger both end runs here. */
import type { Grant } from "../../../services/cron/JobState.ts"
import type { Run, Trigger } from "../../../services/cron/Run.ts"
import { hourMs, minuteMs } from "../../platform/Durations.ts"
import { count, type Entry, isOurs, predatesRestore, record, update } from "./Entry.ts"
import { raise, recover } from "./Incidents.ts"

export const breakerSlots = 5
export const maxGrants = 500

export const withGrants = (entry: Entry, grants: ReadonlyArray<Grant>): Entry => {
  const bySlot = new Map([...entry.state.grants, ...grants].map((grant) => [grant.slot, grant]))
  return update(entry, { grants: [...bySlot.values()].sort((a, b) => a.slot - b.slot) })
}

export const withoutGrants = (entry: Entry, unwanted: (grant: Grant) => boolean): Entry =>
  entry.state.grants.some(unwanted)
    ? update(entry, { grants: entry.state.grants.filter((grant) => !unwanted(grant)) })
    : entry

export const succeed = (entry: Entry, run: Run): Entry => {
  const { transfer } = entry.state
  const provesHandover =
    transfer?.switchedAt !== undefined &&
    !transfer.firstRun &&
    run.scheduler === transfer.to &&
    run.trigger !== "manual"
  const next = update(count(record(entry, run), "ok"), {
    failures: 0,
    lastOkAt: entry.now,
    lastDurationMs: entry.now - (run.startedAt ?? entry.now),
    ...(provesHandover && { transfer: { ...transfer, firstRun: run } }),
  })
  return recover(
    withoutGrants(next, ({ slot }) => slot === run.slot),
    run.slot,
  )
}

/** A call that never ran has done no harm, so it does not open the breaker, and the next slot is tried. */
const countAgainstBreaker = (entry: Entry, run: Run): Entry => {
  const failures = entry.state.failures + 1
  if (failures < breakerSlots || entry.state.halt || !run.mayHaveRun) return update(entry, { failures })
  const halted = update(entry, { failures, halt: { by: "breaker", at: entry.now } })
  return raise(halted, "breaker", run.slot, `${failures} slots in a row did not succeed. The last: ${run.cause}`)
}

const withRetry = (entry: Entry, { slot, attempts, mayHaveRun }: Run, trigger: Trigger, delayMs: number): Entry =>
  withGrants(entry, [{ slot, trigger, retry: { attempts, at: entry.now + delayMs, neverRan: !mayHaveRun } }])

/**
 * Ends a run that failed or is unknown. Only Pawl's own calls are retried, and only they trip its breaker. A slot that
 * may have run is sent again only if the job is idempotent.
 */
export const giveUp = (entry: Entry, run: Run, { retryable }: { readonly retryable: boolean }): Entry => {
  const { job } = entry
  const kind = run.outcome === "unknown" ? "unknown" : "failed"
  const report = (next: Entry) => raise(next, kind, run.slot, run.cause ?? kind)
  const recorded = update(record(entry, run), { lastDurationMs: entry.now - (run.startedAt ?? entry.now) })
  const mayRetry =
    retryable &&
    !predatesRestore(entry, run.slot) &&
    run.scheduler === "cloudflare" &&
    isOurs(entry) &&
    (job.idempotent || !run.mayHaveRun)
  const delayMs = mayRetry ? job.retryDelaysMs[run.attempts - 1] : undefined
  if (delayMs !== undefined) {
    const retrying = withRetry(recorded, run, run.trigger, delayMs)
    return kind === "unknown" ? report(retrying) : retrying
  }
  // A slot that never ran is lost as a missed one is, so catch-up keeps trying it. It counts as one failure.
  const catchesUp = mayRetry && !run.mayHaveRun && job.catchUp !== "none" && run.trigger !== "manual"
  const waitMs = Math.min(hourMs, run.attempts * minuteMs)
  const queued =
    catchesUp && entry.state.grants.length < maxGrants ? withRetry(recorded, run, "catch-up", waitMs) : recorded
  if (catchesUp && run.attempts > job.retryDelaysMs.length + 1) return report(queued)
  const counted = count(queued, kind)
  return report(run.scheduler === "cloudflare" ? countAgainstBreaker(counted, run) : counted)
}

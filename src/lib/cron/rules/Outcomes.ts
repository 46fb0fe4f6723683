/** What follows when a run ends: a retry, the breaker, an incident or a recovery. Gate and ledger both end runs here. */
import type { Grant } from "../../../services/cron/JobState.ts"
import type { Run } from "../../../services/cron/Run.ts"
import { count, type Entry, isOurs, record, update } from "./Entry.ts"
import { raise, recover } from "./Incidents.ts"

const breakerSlots = 5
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

const countAgainstBreaker = (entry: Entry, run: Run): Entry => {
  const failures = entry.state.failures + 1
  if (failures < breakerSlots || entry.state.halt) return update(entry, { failures })
  const halted = update(entry, { failures, halt: { by: "breaker", at: entry.now } })
  return raise(halted, "breaker", run.slot, `${failures} slots in a row did not succeed. The last: ${run.cause}`)
}

/** Ends a run that failed or is unknown. Only Pawl's own calls are retried, and only they trip its breaker. */
export const giveUp = (entry: Entry, run: Run, { retryable }: { readonly retryable: boolean }): Entry => {
  const kind = run.outcome === "unknown" ? "unknown" : "failed"
  const report = (next: Entry) => raise(next, kind, run.slot, run.cause ?? kind)
  const recorded = update(record(entry, run), { lastDurationMs: entry.now - (run.startedAt ?? entry.now) })
  const mayRetry = retryable && run.scheduler === "cloudflare" && isOurs(entry)
  const delayMs = mayRetry ? entry.job.retryDelaysMs[run.attempts - 1] : undefined
  if (delayMs === undefined) {
    const counted = count(recorded, kind)
    return report(run.scheduler === "cloudflare" ? countAgainstBreaker(counted, run) : counted)
  }
  const retry = { attempts: run.attempts, at: entry.now + delayMs }
  const retrying = withGrants(recorded, [{ slot: run.slot, trigger: run.trigger, retry }])
  return kind === "unknown" ? report(retrying) : retrying
}

/** One shard's part of a backup. It is no snapshot, and need not be: a restore admits no slot that has passed. */
import { chunksOf } from "effect/Array"
import * as Effect from "effect/Effect"
import { singleCallAt } from "../../../lib/cron/Cadence.ts"
import { runsUnderWay } from "../../../lib/cron/rules/Entry.ts"
import { unendedWindows } from "../../../lib/cron/rules/Holds.ts"
import type { BackupHeader, BackupRecord } from "../../../services/cron/Backup.ts"
import type { Definition, Payload, RuntimeJob } from "../../../services/cron/JobsFile.ts"
import type { LedgerInput } from "../../../services/cron/Ledger.ts"
import type { Run } from "../../../services/cron/Run.ts"
import { type Shard, Transaction } from "./Transaction.ts"

const [jobsPerPage, runsPerPage, auditPerPage] = [250, 1000, 500]
const maxPayloadBytes = 1_000_000
/** Keeps a line of the file small, whatever its runs have kept of their replies. */
const runsPerRecord = 100

export const beginBackup = (tx: Transaction, { newId, operator }: LedgerInput<"beginBackup">): BackupHeader => {
  const { ledgerId: ledger = newId } = tx.summary
  tx.amend({ ledgerId: ledger })
  tx.changes.audit.push({ at: tx.now, job: "", action: "backup", operator: operator.name, detail: "" })
  const windows = unendedWindows(tx.holds, tx.now)
  return { kind: "pawl-cron-backup", version: 1, ledger, takenAt: tx.now, windows, stops: tx.holds.stops }
}

const asPut = ({ schedule, hasPayload: _, ...job }: Definition, payload: Payload | undefined): RuntimeJob => {
  const at = singleCallAt(schedule)
  return { ...job, ...payload, ...(at === undefined ? { schedule } : { at }) }
}

const runRecords = (job: string, all: ReadonlyArray<Run>): Array<BackupRecord> =>
  chunksOf(all, runsPerRecord).map((runs) => ({ kind: "runs", job, runs }))

const jobsAfter = Effect.fnUntraced(function* (tx: Transaction, after: string) {
  const ids = yield* tx.shard.store.idsAfter(after, jobsPerPage, maxPayloadBytes)
  const payloads = yield* tx.shard.store.payloads(ids)
  tx.keepsRows = false
  yield* tx.load(ids)
  const records = ids.flatMap((job): Array<BackupRecord> => {
    const { definition, state: stored } = tx.row(job)!
    // A stopped job records its skipped slots only now and then, and a restore would call the rest unknown.
    const { state = stored, runs = [] } = tx.open(job) ?? {}
    const saved = { job, ...(definition && { definition: asPut(definition, payloads.get(job)) }), state }
    return [{ kind: "job", ...saved }, ...runRecords(job, [...runs, ...runsUnderWay(state)])]
  })
  const last = ids.at(-1)
  return { records, next: last === undefined ? (["runs", "", 0] as const) : (["jobs", last] as const) }
})

const runsAfter = Effect.fnUntraced(function* ({ store, isRoot }: Shard, job: string, slot: number) {
  const rows = yield* store.runsAfter(job, slot, runsPerPage)
  const records = [...Map.groupBy(rows, (row) => row.job)].flatMap(([job, own]) =>
    runRecords(
      job,
      own.map(({ run }) => run),
    ),
  )
  const last = rows[runsPerPage - 1]
  return {
    records,
    next: last ? (["runs", last.job, last.run.slot] as const) : isRoot ? (["audit", 0] as const) : undefined,
  }
})

const auditAfter = Effect.fnUntraced(function* ({ store }: Shard, after: number) {
  const rows = yield* store.auditAfter(after, auditPerPage)
  const last = rows[auditPerPage - 1]
  return {
    records: rows.map((row): BackupRecord => ({ kind: "audit", ...row })),
    next: last && (["audit", last.id] as const),
  }
})

export const backupPage = Effect.fnUntraced(function* (tx: Transaction, { place }: LedgerInput<"backupPage">) {
  const page =
    place[0] === "jobs"
      ? yield* jobsAfter(tx, place[1])
      : place[0] === "runs"
        ? yield* runsAfter(tx.shard, place[1], place[2])
        : yield* auditAfter(tx.shard, place[1])
  return { ...page, children: tx.children }
})

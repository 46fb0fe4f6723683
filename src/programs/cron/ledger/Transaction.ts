/** What one transaction can read and change. It sees its own changes, which reach storage when it commits. */
import * as Effect from "effect/Effect"
import { clearedAt } from "../../../lib/cron/rules/Definitions.ts"
import type { Alert, Entry } from "../../../lib/cron/rules/Entry.ts"
import { joining, windowsOf } from "../../../lib/cron/rules/Holds.ts"
import { closeIncident } from "../../../lib/cron/rules/Incidents.ts"
import { indexOf, unlisted } from "../../../lib/cron/rules/JobIndex.ts"
import { review } from "../../../lib/cron/rules/Review.ts"
import { Catalog, type CatalogJob } from "../../../services/cron/Catalog.ts"
import { type Holds, noHolds } from "../../../services/cron/Holds.ts"
import { initialState, type JobState } from "../../../services/cron/JobState.ts"
import {
  type AppCounts,
  type Changes,
  type JobIndex,
  LedgerStore,
  type StoredJob,
  type Summary,
} from "../../../services/cron/LedgerStore.ts"
import { isFault, Outcome, passedOver } from "../../../services/cron/Run.ts"
import { StorageError } from "../../../services/platform/StorageError.ts"

/** `job` is undefined for a job that has left the jobs file. */
export interface Row extends StoredJob {
  readonly job: CatalogJob | undefined
}

/** What a shard keeps in memory between transactions. */
export interface Cache {
  summary: Summary
  /** Rows that were used lately. */
  readonly rows: Map<string, Row>
  /** Every row with a claim. */
  readonly claimed: Map<string, Row>
  alarmAt: number | undefined
  /** When alerts or audit records are next to be sent on. */
  outboxAt: number
}

const isSameIndex = (a: JobIndex, b: JobIndex): boolean =>
  a.queue === b.queue &&
  a.dueAt === b.dueAt &&
  a.reviewAt === b.reviewAt &&
  a.rank === b.rank &&
  a.app === b.app &&
  a.path === b.path &&
  a.owner === b.owner

/** The summary's counts after one row has changed, so that no list or metric has to scan for them. */
const recount = (summary: Summary, before: StoredJob | undefined, after: StoredJob | undefined): Summary => {
  let { counts = {}, runtimeRows = 0 } = summary
  const add = (app: string, name: keyof AppCounts, change: number) => {
    if (change !== 0) counts = { ...counts, [app]: { ...counts[app], [name]: (counts[app]?.[name] ?? 0) + change } }
  }
  const kindOf = (row: StoredJob | undefined) =>
    `${row?.index.app} ${row?.index.owner} ${row?.definition !== undefined}`
  for (const [row, sign] of kindOf(before) === kindOf(after)
    ? []
    : ([
        [before, -1],
        [after, 1],
      ] as const)) {
    if (row?.definition) runtimeRows += sign
    if (!row?.index.app) continue
    add(row.index.app, "jobs", sign)
    if (row.definition) add(row.index.app, "runtime", sign)
    if (row.index.owner === "vercel") add(row.index.app, "vercel", sign)
  }
  if (after?.definition && after.state.totals !== before?.state.totals) {
    for (const outcome of Outcome.literals) {
      add(after.definition.app, outcome, (after.state.totals[outcome] ?? 0) - (before?.state.totals[outcome] ?? 0))
    }
  }
  return counts === summary.counts && runtimeRows === (summary.runtimeRows ?? 0)
    ? summary
    : { ...summary, counts, runtimeRows }
}

export interface Shard {
  readonly name: string
  readonly isRoot: boolean
  readonly catalog: Catalog["Service"]
  readonly store: LedgerStore["Service"]
}

export const rowOf = ({ isRoot, catalog }: Shard, stored: StoredJob): Effect.Effect<Row> => {
  const inFile = isRoot ? catalog.jobs.get(stored.id) : undefined
  return inFile || stored.definition === undefined
    ? Effect.succeed({ ...stored, job: inFile })
    : Effect.map(catalog.resolve(stored.definition), (job) => ({ ...stored, job }))
}

export class Transaction {
  readonly changes: Changes = {
    jobs: new Map(),
    payloads: new Map(),
    renames: [],
    staleApps: [],
    staleQueues: [],
    runs: [],
    gapEnds: [],
    restoredRuns: [],
    restoredAudit: [],
    alerts: [],
    deliveredAlerts: [],
    outageJobs: [],
    audit: [],
    members: [],
    trims: [],
    textTrims: [],
  }
  readonly alerts: Array<Alert> = []
  /** The alarm must ring by this time, and for the jobs that were changed. */
  wakeAt = Infinity
  /** Whether the rows that it reads or writes are worth keeping in memory afterwards. */
  keepsRows = true
  /** A sender of these apps is being told what is due, so no alarm has to wake one at once. */
  readonly attendedApps = new Set<string>()
  readonly shard: Shard
  readonly cache: Cache
  readonly now: number

  constructor(shard: Shard, cache: Cache, now: number) {
    this.shard = shard
    this.cache = cache
    this.now = now
  }

  get summary(): Summary {
    return this.cache.summary
  }

  get holds(): Holds {
    return this.summary.holds ?? noHolds
  }

  get children(): ReadonlyArray<string> {
    return this.summary.children ?? []
  }

  /** After an outage each job has twenty slots to record, at up to 0.1 ms each, and gate calls wait meanwhile. */
  get isLarge(): boolean {
    return this.changes.runs.filter(([, run]) => run.scheduler === null).length >= 40
  }

  amend(summary: Partial<Summary>): void {
    this.changes.summary = this.cache.summary = { ...this.summary, ...summary }
  }

  wakeBy(time: number): void {
    this.wakeAt = Math.min(this.wakeAt, time)
  }

  /** Reads these jobs in one query, as far as they are not in memory. It must come before `row` and `open`. */
  load(ids: ReadonlyArray<string>): Effect.Effect<void, StorageError> {
    const missing = ids.filter((id) => this.row(id) === undefined && !this.changes.jobs.has(id))
    if (missing.length === 0) return Effect.void
    const keep = (stored: StoredJob) => Effect.map(rowOf(this.shard, stored), (row) => this.cache.rows.set(row.id, row))
    return Effect.flatMap(this.shard.store.jobs(missing), (found) => Effect.forEach(found, keep, { discard: true }))
  }

  row(id: string): Row | undefined {
    return this.cache.claimed.get(id) ?? this.cache.rows.get(id)
  }

  entry(job: CatalogJob, state: JobState): Entry {
    const windows = windowsOf(this.holds, job)
    return { job, state, now: this.now, timekeeping: this.summary.timekeeping, windows, runs: [], alerts: [] }
  }

  /** The job's entry, with all that time has done to it. Nothing is stored until it is `put`. */
  open(id: string): Entry | undefined {
    const { isRoot, catalog } = this.shard
    const row = this.row(id)
    const job = row ? row.job : isRoot ? catalog.jobs.get(id) : undefined
    if (job === undefined) return undefined
    const stored = row?.state ?? initialState(job, catalog.appOf(job).defaultOwner)
    const state = job.source === "file" && !row?.index.app ? joining(this.holds, job, stored) : stored
    // The file has taken a run-time job's id, and goes on from its gate.
    const isTakenOver = job.source === "file" && row?.definition !== undefined
    return review(
      this.entry(
        job,
        isTakenOver ? { ...state, deletedAt: undefined, cursor: Math.min(state.cursor, this.now) } : state,
      ),
    )
  }

  /** As `load` and `open`, but a deleted job is not found. */
  find(id: string): Effect.Effect<Entry | undefined, StorageError> {
    return Effect.map(this.load([id]), () =>
      this.row(id)?.state.deletedAt === undefined || this.shard.catalog.jobs.has(id) ? this.open(id) : undefined,
    )
  }

  /** Stores the entry, unless nothing about it has changed. */
  put(changed: Entry, definition = this.row(changed.job.id)?.definition): Entry {
    const isCleared = this.now >= clearedAt(changed)
    const entry = isCleared ? closeIncident(changed) : changed
    const { job, state } = entry
    this.alerts.push(...entry.alerts)
    if (isCleared) this.write(job.id, undefined)
    else {
      for (const run of entry.runs) if (run.outcome !== "running") this.changes.runs.push([job.id, run])
      const row = {
        id: job.id,
        job,
        state,
        index: indexOf(entry),
        definition: job.source === "api" ? definition : undefined,
      }
      const before = this.row(job.id)
      for (const gap of state.gaps === before?.state.gaps ? [] : state.gaps) {
        const { after: _, through, ...verdict } = gap
        if (isFault(gap.outcome) && !before?.state.gaps.some((known) => known.through === through)) {
          this.changes.gapEnds.push([job.id, passedOver(through, verdict)])
        }
      }
      if (before?.state !== state || before.definition !== row.definition || !isSameIndex(before.index, row.index)) {
        this.write(job.id, row)
      }
    }
    return entry.runs.length + entry.alerts.length === 0 ? entry : { ...entry, runs: [], alerts: [] }
  }

  /** Opens and puts a job. One that has left the jobs file keeps its state, and misses nothing while it is away. */
  review(id: string): void {
    const [entry, row] = [this.open(id), this.row(id)]
    if (entry) return void this.put(entry)
    if (row === undefined) return
    const { incident } = row.state
    if (incident && row.index.app) {
      this.alerts.push({ ...incident, job: id, app: row.index.app, kind: "closed", at: this.now, reminder: false })
    }
    this.write(id, { ...row, state: { ...row.state, watched: false }, index: unlisted })
  }

  /** For what is no change to one entry. Undefined clears the job. */
  write(id: string, row: Row | undefined): void {
    const { rows, claimed } = this.cache
    const summary = recount(this.summary, this.row(id), row)
    if (summary !== this.summary) this.changes.summary = this.cache.summary = summary
    this.changes.jobs.set(id, row)
    if (row) rows.set(id, row)
    else rows.delete(id)
    if (row?.job && row.state.claim) claimed.set(id, row)
    else claimed.delete(id)
  }

  #changedIn(queues: ReadonlyArray<string>): Array<StoredJob> {
    return [...this.changes.jobs.values()]
      .filter((row) => row !== undefined)
      .filter(({ index }) => queues.includes(index.queue ?? ""))
  }

  /** Up to `limit` jobs that are due by `through`, in the order of `queues`. They are loaded. */
  due(
    queues: ReadonlyArray<string>,
    through: number,
    limit: number,
  ): Effect.Effect<ReadonlyArray<string>, StorageError> {
    const changed = this.#changedIn(queues).flatMap(({ id, index }) =>
      (index.dueAt ?? Infinity) <= through ? [id] : [],
    )
    return this.shard.store.due(queues, through, limit, [...this.changes.jobs.keys()]).pipe(
      Effect.map((stored) => [...stored, ...changed].slice(0, limit)),
      Effect.tap((ids) => this.load(ids)),
    )
  }

  /** When the first job of these queues is due. */
  nextDue(queues: ReadonlyArray<string>): Effect.Effect<number, StorageError> {
    const changed = this.#changedIn(queues).map(({ index }) => index.dueAt ?? Infinity)
    return Effect.map(this.shard.store.nextDue(queues, [...this.changes.jobs.keys()]), (stored) =>
      Math.min(stored, ...changed),
    )
  }
}

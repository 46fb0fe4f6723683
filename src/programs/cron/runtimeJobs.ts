/** Jobs made at run time, and commands for many jobs at once. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { tidySchedule } from "../../lib/cron/Cadence.ts"
import { faultsOfJob, methodOf } from "../../lib/cron/CheckJob.ts"
import { hasApp, outOfReach } from "../../lib/cron/rules/Roles.ts"
import { sumBulks, sumOf } from "../../lib/cron/Totals.ts"
import { dayMs } from "../../lib/platform/Durations.ts"
import { CurrentOperator } from "../../services/cron/api/Auth.ts"
import { BulkResult, PutResult } from "../../services/cron/api/Views.ts"
import { Catalog } from "../../services/cron/Catalog.ts"
import { RuntimeJob } from "../../services/cron/JobsFile.ts"
import { type Bulk, Ledger, type LedgerOutput, type Put } from "../../services/cron/Ledger.ts"
import type { JobFilter } from "../../services/cron/LedgerStore.ts"
import { formatInstant } from "../../services/platform/Instant.ts"
import { BadRequest, Forbidden } from "../../services/platform/Refusals.ts"
import type { StorageError } from "../../services/platform/StorageError.ts"
import { changeHolds } from "./holds.ts"
import { downTheTree, pageOfEveryShard, toEachJob } from "./shards.ts"

const furthestMs = 366 * dayMs

export const putOf = ({ headers, body, at, schedule, ...job }: RuntimeJob): Put => {
  const hasPayload = headers !== undefined || body !== undefined
  return {
    definition: {
      ...job,
      schedule: at === undefined ? tidySchedule(schedule ?? "") : formatInstant(at),
      method: methodOf({ ...job, ...(body !== undefined && { body }) }),
      ...(hasPayload && { hasPayload }),
    },
    payload: hasPayload ? { ...(headers && { headers }), ...(body !== undefined && { body }) } : undefined,
  }
}

type PassedDown = Pick<LedgerOutput<"put">, "leaseUntil" | "holds">

/** Takes jobs down the tree until each has found its shard, with the lease and the holds that a new shard needs. */
export const placeJobs = <Item, A extends PassedDown & { readonly passedOn: ReadonlyArray<string> }>(
  items: ReadonlyArray<Item>,
  idOf: (item: Item) => string,
  store: (shard: string, request: PassedDown & { jobs: ReadonlyArray<Item> }) => Effect.Effect<A, StorageError>,
) =>
  downTheTree(items, idOf, (shard, jobs, above: (A & { below: ReadonlyArray<Item> }) | undefined) =>
    Effect.map(store(shard, { jobs, leaseUntil: above?.leaseUntil ?? 0, holds: above?.holds }), (reply) => {
      const passedOn = new Set(reply.passedOn)
      return { ...reply, below: jobs.filter((job) => passedOn.has(idOf(job))) }
    }),
  )

/** `placeOf` names a job's field as the request has it. */
export const putJobs = Effect.fnUntraced(function* (
  jobs: ReadonlyArray<RuntimeJob>,
  placeOf: (index: number, field: string) => string,
) {
  const { call } = yield* Ledger
  const catalog = yield* Catalog
  const caller = yield* CurrentOperator
  const now = yield* Clock.currentTimeMillis
  const file = { apps: Object.fromEntries(catalog.apps), receivers: catalog.receivers }
  const ids = new Set<string>()
  for (const [index, job] of jobs.entries()) {
    if (!hasApp(caller, job.app)) return yield* new Forbidden({ message: outOfReach(caller, `the app ${job.app}`) })
    const [fault] = [
      ...faultsOfJob(job, file),
      ...(ids.has(job.id) ? [{ field: "id", problem: "used by an earlier job" }] : []),
      ...((job.at ?? 0) > now + furthestMs ? [{ field: "at", problem: "more than a year ahead" }] : []),
    ]
    ids.add(job.id)
    if (fault === undefined) continue
    const field = placeOf(index, fault.field)
    return yield* new BadRequest({ message: `"${field}" in the body: ${catalog.redact(fault.problem)}`, field })
  }
  const replies = yield* placeJobs(
    jobs.map(putOf),
    ({ definition }) => definition.id,
    (shard, request) => call("put", { ...request, origin: caller.origin, caller }, shard),
  )
  return {
    created: sumOf(replies, ({ created }) => created),
    updated: sumOf(replies, ({ updated }) => updated),
    refused: replies.flatMap(({ refused }) => refused),
  } satisfies PutResult
})

export const bulkByIds = Effect.fnUntraced(function* (bulk: Bulk, given: ReadonlyArray<string>) {
  const { call } = yield* Ledger
  const { inFile } = yield* Catalog
  const ids = [...new Set(given.map((id) => inFile(id)?.id ?? id))]
  const { replies, missing } = yield* toEachJob(ids, String, (shard, some) =>
    call("bulkByIds", { ...bulk, ids: some }, shard),
  )
  return { ...sumBulks(replies), missing, next: null } satisfies BulkResult
})

/** One page in every shard. */
export const bulkByPrefix = Effect.fnUntraced(function* (
  bulk: Bulk,
  filter: { prefix: string } & Pick<JobFilter, "source">,
  after: string | undefined,
) {
  const { call } = yield* Ledger
  const { action: kind, note } = bulk
  // First, so that a job that is put while the pages are done is not left out.
  // Whether new jobs start stopped is for operators to decide, and not for an app.
  const isForAll = filter.prefix === "" && bulk.operator.role !== "scheduler"
  if (isForAll && after === undefined && (kind === "stop" || kind === "resume")) {
    yield* changeHolds({ kind, note, source: filter.source }, bulk.operator)
  }
  // No id sorts after U+007F.
  const { replies, next } = yield* pageOfEveryShard({ key: Schema.String, end: "\x7f", after }, (shard, last = "") =>
    call("bulkByPrefix", { ...bulk, ...filter, after: last }, shard),
  )
  return { ...sumBulks(replies), missing: [], next } satisfies BulkResult
})

/** The list of missed, failed and unknown slots, gathered from every shard, and backfills and resolves of many jobs. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { sumBackfills, sumBulks } from "../../lib/cron/Totals.ts"
import { CurrentOperator } from "../../services/cron/api/Auth.ts"
import { Finding } from "../../services/cron/api/ControlApi.ts"
import { Backfilled, type ChosenOperation, type ChosenSlot, Fault, Faults } from "../../services/cron/api/FaultsApi.ts"
import { BulkResult } from "../../services/cron/api/Views.ts"
import { Catalog } from "../../services/cron/Catalog.ts"
import { type BulkBackfill, Ledger } from "../../services/cron/Ledger.ts"
import type { FaultKey, FaultQuery } from "../../services/cron/LedgerStore.ts"
import { BadRequest } from "../../services/platform/Refusals.ts"
import { badCursor, everyShard, pageOfEveryShard, toTheirJobs } from "./shards.ts"

const Key = Schema.Tuple([Schema.Int, Schema.String])

const newestFirst = ([slotA, a]: FaultKey, [slotB, b]: FaultKey): number =>
  slotB - slotA || Number(a < b) - Number(a > b)

const keyOf = ({ slot, job }: Fault): FaultKey => [slot, job]

export const requireInOrder = (from = -Infinity, to = Infinity): Effect.Effect<void, BadRequest> =>
  from > to ? Effect.fail(new BadRequest({ message: '"from" is after "to".', field: "from" })) : Effect.void

const checked = Effect.fnUntraced(function* (filter: FaultQuery) {
  yield* requireInOrder(filter.from, filter.to)
  const { apps } = yield* CurrentOperator
  return { ...filter, apps, job: (yield* Catalog).inFile(filter.job ?? "")?.id ?? filter.job }
})

export const faults = Effect.fnUntraced(function* (given: FaultQuery, cursor: string | undefined, limit: number) {
  const { call } = yield* Ledger
  const filter = yield* checked(given)
  const [, slot, job] = /^(\d{1,15}):(.*)$/.exec(cursor ?? "") ?? []
  if (cursor !== undefined && job === undefined) return yield* badCursor()
  const after = job === undefined ? undefined : ([Number(slot), job] as const)
  const shards = yield* everyShard((shard) => call("faults", { filter, after, limit }, shard))
  // Past the first place where a shard stopped looking, the list could have holes.
  const [edge] = shards.flatMap(({ last }) => (last ? [last] : [])).sort(newestFirst)
  const found = shards
    .flatMap((shard) => shard.faults)
    .filter((fault) => edge === undefined || newestFirst(keyOf(fault), edge) <= 0)
    .sort((a, b) => newestFirst(keyOf(a), keyOf(b)))
  const last = found.length > limit ? keyOf(found[limit - 1]!) : edge
  return { faults: found.slice(0, limit), next: last?.join(":") ?? null } satisfies Faults
})

export const resolveMany = Effect.fnUntraced(function* (chosen: ReadonlyArray<ChosenOperation>, finding: Finding) {
  const [{ call }, operator] = [yield* Ledger, yield* CurrentOperator]
  const { replies, missing } = yield* toTheirJobs(chosen, (shard, operations) =>
    call("resolveMany", { operations, finding, operator }, shard),
  )
  return { ...sumBulks(replies), missing, next: null } satisfies BulkResult
})

export const backfillSlots = Effect.fnUntraced(function* (bulk: BulkBackfill, chosen: ReadonlyArray<ChosenSlot>) {
  const { call } = yield* Ledger
  const { replies, missing } = yield* toTheirJobs(chosen, (shard, slots) =>
    call("backfillSlots", { ...bulk, slots }, shard),
  )
  return { ...sumBackfills(replies), missing, next: null } satisfies Backfilled
})

export const backfillFaults = Effect.fnUntraced(function* (
  bulk: BulkBackfill,
  given: FaultQuery,
  after: string | undefined,
) {
  const { call } = yield* Ledger
  const filter = yield* checked(given)
  const { replies, next } = yield* pageOfEveryShard(
    { key: Key, end: [Number.MAX_SAFE_INTEGER, ""], after },
    (shard, last) => call("backfillFaults", { ...bulk, filter, after: last }, shard),
  )
  return { ...sumBackfills(replies), missing: [], next } satisfies Backfilled
})

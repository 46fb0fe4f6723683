/** How the Worker reaches a job, or every job, among the shards. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { childFor, deepestFor, rootShard } from "../../lib/cron/Shards.ts"
import { Catalog } from "../../services/cron/Catalog.ts"
import { type Absent, type JobOperations, Ledger, type LedgerInput, type Parent } from "../../services/cron/Ledger.ts"
import { BadRequest, NotFound } from "../../services/platform/Refusals.ts"
import { StorageError } from "../../services/platform/StorageError.ts"

const isAbsent = (reply: unknown): reply is Absent => Predicate.hasProperty(reply, "absent") && reply.absent === true

/** Undefined if no shard has the job. The deepest known shard is tried first, so that the root is seldom asked. */
export const askJob = Effect.fnUntraced(function* <Name extends keyof JobOperations>(
  operation: Name,
  id: string,
  input: JobOperations[Name][0],
) {
  const { call, knownShards } = yield* Ledger
  const inFile = (yield* Catalog).inFile(id)
  const ask = (shard: string) =>
    call(operation, { ...input, job: inFile?.id ?? id } as LedgerInput<Name>, shard) as Effect.Effect<
      JobOperations[Name][1] | Absent,
      StorageError
    >
  const likely = inFile ? rootShard : deepestFor(id, knownShards)
  const first = yield* ask(likely)
  if (!isAbsent(first)) return first
  // The Worker has the file's job and the ledger does not, so a deploy is under way.
  if (inFile)
    return yield* new StorageError({ store: "object", cause: new Error(`The ledger has yet to learn of ${id}.`) })
  for (let shard = rootShard; ; shard = childFor(shard, id)) {
    const reply = shard === likely ? first : yield* ask(shard)
    if (!isAbsent(reply)) return reply
    for (const child of reply.children) knownShards.add(child)
    if (!reply.children.includes(childFor(shard, id))) return undefined
  }
})

export const noSuchJob = (id: string): Effect.Effect<never, NotFound, Catalog> =>
  Catalog.use(({ redact }) => Effect.fail(new NotFound({ message: `There is no job "${redact(id)}".` })))

export const askExisting = <Name extends keyof JobOperations>(
  operation: Name,
  id: string,
  input: JobOperations[Name][0],
) =>
  Effect.flatMap(askJob(operation, id, input), (reply) =>
    reply === undefined ? noSuchJob(id) : Effect.succeed(reply as JobOperations[Name][1]),
  )

export const findJob = Effect.fnUntraced(function* (id: string) {
  const catalog = yield* Catalog
  return catalog.inFile(id) ?? (yield* catalog.resolve((yield* askExisting("snapshot", id, {})).definition!))
})

/** Visits the tree from the root, each level side by side. */
export const everyShard = <A extends Parent, E, R>(
  visit: (shard: string, above: A | undefined) => Effect.Effect<A, E, R>,
  shard = rootShard,
  above?: A,
): Effect.Effect<Array<A & { readonly shard: string }>, E, R> =>
  Effect.flatMap(visit(shard, above), (reply) =>
    Effect.forEach(reply.children, (child) => everyShard(visit, child, reply), { concurrency: "unbounded" }).pipe(
      Effect.map((below) => [{ ...reply, shard }, ...below.flat()]),
    ),
  )

export const badCursor = (): BadRequest =>
  new BadRequest({ message: '"after" is not the "next" of an earlier reply.', field: "after" })

/**
 * One page of some work in every shard. `next` has, for each shard with more, the key at which it stopped. A shard that
 * is done is visited with the key `end`, since it must still name its children.
 */
export const pageOfEveryShard = Effect.fnUntraced(function* <Key, A extends Parent & { last: Key | undefined }, E, R>(
  { key, end, after }: { key: Schema.Codec<Key>; end: Key; after: string | undefined },
  visit: (shard: string, after: Key | undefined) => Effect.Effect<A, E, R>,
) {
  const decode = Schema.decodeEffect(Schema.fromJsonString(Schema.Record(Schema.String, key)))
  const cursor = after === undefined ? undefined : yield* Effect.mapError(decode(after), badCursor)
  const replies = yield* everyShard((shard) => visit(shard, cursor && (cursor[shard] ?? end)))
  const left = replies.flatMap(({ shard, last }) => (last === undefined ? [] : [[shard, last]]))
  return { replies, next: left.length === 0 ? null : JSON.stringify(Object.fromEntries(left)) }
})

/** Takes items down the tree. `visit` gives those that belong below the shard, with what else it learned. */
export const downTheTree = <Item, A extends { readonly below: ReadonlyArray<Item> }, E, R>(
  items: ReadonlyArray<Item>,
  idOf: (item: Item) => string,
  visit: (shard: string, items: ReadonlyArray<Item>, above: A | undefined) => Effect.Effect<A, E, R>,
  shard = rootShard,
  above?: A,
): Effect.Effect<Array<A>, E, R> =>
  Effect.flatMap(visit(shard, items, above), (reply) =>
    Effect.forEach(
      Map.groupBy(reply.below, (item) => childFor(shard, idOf(item))),
      ([child, some]) => downTheTree(some, idOf, visit, child, reply),
      { concurrency: "unbounded" },
    ).pipe(Effect.map((below) => [reply, ...below.flat()])),
  )

/** As `downTheTree`, for jobs that should exist. `missing` has the ids that no shard knows. */
export const toEachJob = <Item, A extends Parent & { readonly absent: ReadonlyArray<string> }, E, R>(
  items: ReadonlyArray<Item>,
  idOf: (item: Item) => string,
  visit: (shard: string, items: ReadonlyArray<Item>) => Effect.Effect<A, E, R>,
) =>
  downTheTree(items, idOf, (shard, some) =>
    Effect.map(visit(shard, some), (reply) => {
      const mayBeBelow = new Set(reply.absent.filter((id) => reply.children.includes(childFor(shard, id))))
      const missing = reply.absent.filter((id) => !mayBeBelow.has(id))
      return { ...reply, missing, below: some.filter((item) => mayBeBelow.has(idOf(item))) }
    }),
  ).pipe(Effect.map((replies) => ({ replies, missing: replies.flatMap(({ missing }) => missing) })))

/** Takes each item to its job's shard, under the job's present id. */
export const toTheirJobs = Effect.fnUntraced(function* <
  Item extends { readonly job: string },
  A extends Parent & { readonly absent: ReadonlyArray<string> },
>(items: ReadonlyArray<Item>, visit: (shard: string, items: ReadonlyArray<Item>) => Effect.Effect<A, StorageError>) {
  const { inFile } = yield* Catalog
  const renamed = items.map((item) => ({ ...item, job: inFile(item.job)?.id ?? item.job }))
  return yield* toEachJob(renamed, ({ job }) => job, visit)
})

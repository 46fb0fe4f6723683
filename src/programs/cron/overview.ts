/** The list of jobs and the metrics, gathered from every shard. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { hasApp } from "../../lib/cron/rules/Roles.ts"
import { sumFaults, sumOf } from "../../lib/cron/Totals.ts"
import { shardMetrics } from "../../lib/cron/views/Metrics.ts"
import { outagesOf } from "../../lib/cron/views/Outages.ts"
import { Overview } from "../../services/cron/api/Views.ts"
import { Catalog } from "../../services/cron/Catalog.ts"
import { Ledger } from "../../services/cron/Ledger.ts"
import type { AppCounts, ListKey, Reach } from "../../services/cron/LedgerStore.ts"
import { badCursor, everyShard } from "./shards.ts"

export interface OverviewQuery extends Reach {
  readonly q?: string | undefined
  readonly prefix?: string | undefined
  readonly source?: "file" | "api" | undefined
  readonly after?: string | undefined
  readonly offset?: number | undefined
  readonly limit?: number | undefined
}

const inOrder = ([rankA, a]: ListKey, [rankB, b]: ListKey): number => rankA - rankB || (a < b ? -1 : 1)

export const overview = Effect.fnUntraced(function* ({
  q = "",
  prefix,
  source,
  apps,
  runtimeOnly,
  after,
  offset = 0,
  limit = 1000,
}: OverviewQuery) {
  const { call } = yield* Ledger
  const catalog = yield* Catalog
  const [, rank, id = ""] = /^([0-4]):(.+)$/.exec(after ?? "") ?? []
  if (after !== undefined && rank === undefined) return yield* badCursor()
  const query = {
    q: q.trim().toLowerCase(),
    prefix,
    source,
    apps,
    runtimeOnly,
    after: after ? ([Number(rank), id] as const) : undefined,
    limit: offset + limit + 1,
  }
  const [shards, { pauses, appOutages, ...health }] = yield* Effect.all(
    [everyShard((shard) => call("find", query, shard)), call("health", { apps, runtimeOnly })],
    { concurrency: 2 },
  )
  const found = shards
    .flatMap(({ shard, keys }) => keys.map((key) => ({ shard, key })))
    .sort((a, b) => inOrder(a.key, b.key))
  const page = found.slice(offset, offset + limit)
  const [lost, listed] = yield* Effect.all(
    [
      Effect.forEach(
        pauses.length > 0 ? shards : [],
        ({ shard }) => call("countFaults", { ranges: pauses, apps, runtimeOnly }, shard),
        {
          concurrency: "unbounded",
        },
      ),
      Effect.forEach(
        Map.groupBy(page, ({ shard }) => shard),
        ([shard, some]) => call("list", { ids: some.map(({ key }) => key[1]) }, shard),
        { concurrency: "unbounded" },
      ),
    ],
    { concurrency: 2 },
  )
  const byId = new Map(listed.flat().map((job) => [job.id, job]))
  const counts = shards.flatMap(({ apps }) => Object.entries(apps))
  const counted = (name: keyof AppCounts) => sumOf(counts, ([, app]) => app[name] ?? 0)
  const idle = new Set(
    counts.flatMap(([app, { runtime }]) => (runtime && catalog.appOf({ app }).mode !== "active" ? [app] : [])),
  )
  return {
    ...health,
    problems: [
      ...health.problems,
      ...[...idle].map((app) => `The app ${app} is not active, so its run-time jobs are not sent`),
    ],
    outages: outagesOf(
      { pauses, appOutages: appOutages.filter(({ app }) => !runtimeOnly && hasApp({ apps }, app)) },
      pauses.map((_, index) => sumFaults(lost.map((counts) => counts[index]!))),
    ),
    faults: sumFaults(shards.map(({ faults }) => faults)),
    apps: [...catalog.apps.values()]
      .filter(({ name }) => hasApp({ apps }, name))
      .map(({ name, mode, fenced, concurrency, target }) => ({
        name,
        mode,
        fenced,
        concurrency,
        origin: Result.getOrUndefined(target)?.origin ?? null,
      })),
    counts: {
      jobs: counted("jobs"),
      runtime: counted("runtime"),
      shards: shards.length,
      matching: sumOf(shards, ({ matching }) => matching),
      attention: sumOf(shards, ({ attention }) => attention),
      running: sumOf(shards, ({ running }) => running),
      vercel: counted("vercel"),
      cloudflare: counted("jobs") - counted("vercel"),
    },
    jobs: page.flatMap(({ key }) => byId.get(key[1]) ?? []),
    next: found.length > offset + limit ? (page.at(-1)?.key.join(":") ?? null) : null,
  } satisfies Overview
})

export const metrics = Effect.gen(function* () {
  const { call } = yield* Ledger
  const shards = yield* everyShard((shard) => call("survey", {}, shard))
  return (yield* call("metrics", {})) + shardMetrics(shards)
})

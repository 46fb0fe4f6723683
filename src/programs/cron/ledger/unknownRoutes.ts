/** A fenced route that the jobs file lacks cannot be admitted. Its work has stopped, and no job's history would say so. */
import { hasApp } from "../../../lib/cron/rules/Roles.ts"
import { dayMs } from "../../../lib/platform/Durations.ts"
import type { LedgerInput } from "../../../services/cron/Ledger.ts"
import type { JobFilter } from "../../../services/cron/LedgerStore.ts"
import { Transaction } from "./Transaction.ts"

const maxRoutes = 20

const recentRoutes = (tx: Transaction) => (tx.summary.strays ?? []).filter(({ seenAt }) => tx.now - seenAt < dayMs)

/** Writes and alerts once a day for each route. */
export const noteUnknownRoute = (tx: Transaction, { app, path: called }: LedgerInput<"unknownRoute">): void => {
  const path = tx.shard.catalog.redact(called)
  const known = recentRoutes(tx)
  if (known.length >= maxRoutes || known.some((route) => route.app === app && route.path === path)) return
  const { now } = tx
  tx.amend({ strays: [...known, { app, path, seenAt: now }] })
  const cause = `The jobs file has no job with this path in the app "${app}"`
  tx.alerts.push({
    job: path,
    kind: "stray",
    at: now,
    since: now,
    slot: now,
    cause,
    blocking: true,
    reminder: false,
    to: tx.shard.catalog.appOf({ app }).alerts,
  })
}

export const unknownRouteWarnings = (tx: Transaction, filter: Pick<JobFilter, "apps">): Array<string> =>
  recentRoutes(tx)
    .filter(({ app, path }) => hasApp(filter, app) && tx.shard.catalog.onRoute(app, path).length === 0)
    .map(({ app, path }) => `Vercel calls ${path}, which does not run until the app "${app}" has a job with that path`)

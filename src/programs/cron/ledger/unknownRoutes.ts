/** A fenced route that the jobs file lacks cannot be admitted. Its work has stopped, and no job's history would say so. */
import { union } from "effect/Array"
import type { Alert } from "../../../lib/cron/rules/Entry.ts"
import { hasApp } from "../../../lib/cron/rules/Roles.ts"
import { dayMs } from "../../../lib/platform/Durations.ts"
import { defaultReceiver } from "../../../services/cron/JobsFile.ts"
import type { LedgerInput } from "../../../services/cron/Ledger.ts"
import type { JobFilter, UnknownRoute } from "../../../services/cron/LedgerStore.ts"
import { Transaction } from "./Transaction.ts"

const maxRoutes = 20

/** A call is noted once a day, so by this time there has been none for a whole day. */
const quietAt = ({ seenAt }: UnknownRoute): number => seenAt + 2 * dayMs

const recentRoutes = (tx: Transaction) => (tx.summary.strays ?? []).filter(({ seenAt }) => tx.now - seenAt < dayMs)

const hasJob = (tx: Transaction, { app, path }: UnknownRoute): boolean => tx.shard.catalog.onRoute(app, path).length > 0

const alertOf = ({ app, path, seenAt, to }: UnknownRoute, at: number): Alert => ({
  job: path,
  kind: "stray",
  at,
  since: seenAt,
  slot: seenAt,
  cause: `The jobs file has no job with this path in the app "${app}"`,
  blocking: true,
  reminder: false,
  to,
})

/** Writes and alerts once a day for each route. */
export const noteUnknownRoute = (tx: Transaction, { app, path: called }: LedgerInput<"unknownRoute">): void => {
  const path = tx.shard.catalog.redact(called)
  const isSame = (route: UnknownRoute) => route.app === app && route.path === path
  const recent = recentRoutes(tx)
  if (recent.length >= maxRoutes || recent.some(isSame)) return
  const { strays = [] } = tx.summary
  const to = union(strays.find(isSame)?.to ?? [], tx.shard.catalog.appOf({ app }).alerts ?? [defaultReceiver])
  const route = { app, path, seenAt: tx.now, to }
  tx.amend({ strays: [...strays.filter((each) => !isSame(each)), route] })
  tx.alerts.push(alertOf(route, tx.now))
}

/** Ends the alert of each route that now has a job, or is no longer called. */
export const closeUnknownRoutes = (tx: Transaction): void => {
  const { strays = [] } = tx.summary
  const open = strays.filter((route) => tx.now < quietAt(route) && !hasJob(tx, route))
  for (const route of strays) {
    if (open.includes(route)) tx.wakeBy(quietAt(route))
    else tx.alerts.push({ ...alertOf(route, tx.now), kind: "closed", about: "route" })
  }
  if (open.length < strays.length) tx.amend({ strays: open })
}

export const unknownRouteWarnings = (tx: Transaction, filter: Pick<JobFilter, "apps">): Array<string> =>
  recentRoutes(tx)
    .filter((route) => hasApp(filter, route.app) && !hasJob(tx, route))
    .map(({ app, path }) => `Vercel calls ${path}, which does not run until the app "${app}" has a job with that path`)

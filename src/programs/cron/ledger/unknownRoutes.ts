/** A fenced route that the jobs file lacks cannot be admitted. Its work has stopped, and no job's history would say so. */
import * as Effect from "effect/Effect"
import { Catalog } from "../../../services/cron/Catalog.ts"
import type { LedgerInput } from "../../../services/cron/Ledger.ts"
import { dayMs } from "../../../services/platform/Durations.ts"
import type { Transaction } from "./transactions.ts"

const maxRoutes = 20

const recentRoutes = (tx: Transaction) => (tx.summary().strays ?? []).filter(({ seenAt }) => tx.now - seenAt < dayMs)

/** Writes and alerts once a day for each route. */
export const noteUnknownRoute = Effect.fnUntraced(function* (
  tx: Transaction,
  { app, path: called }: LedgerInput<"unknownRoute">,
) {
  const path = (yield* Catalog).redact(called)
  const known = recentRoutes(tx)
  if (known.length >= maxRoutes || known.some((route) => route.app === app && route.path === path)) return
  const { now } = tx
  tx.amend({ strays: [...known, { app, path, seenAt: now }] })
  const cause = `The jobs file has no job with this path in the app "${app}"`
  tx.alert({ job: path, kind: "stray", at: now, since: now, slot: now, cause, blocking: true, reminder: false })
})

export const unknownRouteWarnings = (tx: Transaction): Effect.Effect<Array<string>, never, Catalog> =>
  Effect.map(Catalog, ({ onRoute }) =>
    recentRoutes(tx)
      .filter(({ app, path }) => onRoute(app, path).length === 0)
      .map(
        ({ app, path }) => `Vercel calls ${path}, which does not run until the app "${app}" has a job with that path`,
      ),
  )

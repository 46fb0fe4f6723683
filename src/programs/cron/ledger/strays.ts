/** A fenced route that the jobs file lacks cannot be admitted. Its work has stopped, and no job's history would say so. */
import * as Effect from "effect/Effect"
import { Catalog } from "../../../services/cron/Catalog.ts"
import type { LedgerInput } from "../../../services/cron/Ledger.ts"
import { dayMs } from "../../../services/platform/Durations.ts"
import type { Turn } from "./book.ts"

const maxStrays = 20

const recentStrays = (turn: Turn) => (turn.summary().strays ?? []).filter(({ seenAt }) => turn.now - seenAt < dayMs)

/** Writes and alerts once a day for each route. */
export const noteStray = Effect.fnUntraced(function* (turn: Turn, { app, path: called }: LedgerInput<"stray">) {
  const path = (yield* Catalog).redact(called)
  const known = recentStrays(turn)
  if (known.length >= maxStrays || known.some((stray) => stray.app === app && stray.path === path)) return
  const { now } = turn
  turn.amend({ strays: [...known, { app, path, seenAt: now }] })
  const cause = `The jobs file has no job with this path in the app "${app}"`
  turn.alert({ job: path, kind: "stray", at: now, since: now, slot: now, cause, blocking: true, reminder: false })
})

export const strayWarnings = (turn: Turn): Effect.Effect<Array<string>, never, Catalog> =>
  Effect.map(Catalog, ({ onRoute }) =>
    recentStrays(turn)
      .filter(({ app, path }) => onRoute(app, path).length === 0)
      .map(
        ({ app, path }) => `Vercel calls ${path}, which does not run until the app "${app}" has a job with that path`,
      ),
  )

/** Maintenance windows, and the stop of every job: changed in the root, and then told to every shard. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { longestWindowMs } from "../../lib/cron/rules/Holds.ts"
import { CurrentOperator, type Operator } from "../../services/cron/api/Auth.ts"
import { NewWindow } from "../../services/cron/api/WindowsApi.ts"
import { Catalog } from "../../services/cron/Catalog.ts"
import { type HoldsChange, Ledger } from "../../services/cron/Ledger.ts"
import { BadRequest } from "../../services/platform/Refusals.ts"
import { demandJob } from "./api/callers.ts"
import { newCallId } from "./attempt.ts"
import { notChanged } from "./notChanged.ts"
import { everyShard, findJob } from "./shards.ts"

/** It answers only once every shard has the change. One that could not be reached learns of it at the next tick. */
export const changeHolds = Effect.fnUntraced(function* (change: HoldsChange, operator: Operator) {
  const { call } = yield* Ledger
  const changed = yield* call("changeHolds", { change, operator })
  if (changed.ok) yield* everyShard((shard) => call("takeHolds", { holds: changed.holds }, shard))
  return changed
})

const changeWindow = Effect.fnUntraced(function* (change: HoldsChange) {
  const changed = yield* changeHolds(change, yield* CurrentOperator)
  return changed.ok ? changed.window! : yield* notChanged(changed)
})

export const openWindow = Effect.fnUntraced(function* ({ app, job: id, until, catchUp = "none", ...given }: NewWindow) {
  const [catalog, operator, now] = [yield* Catalog, yield* CurrentOperator, yield* Clock.currentTimeMillis]
  const from = Math.max(given.from ?? now, now)
  const bad = (field: string, message: string) => new BadRequest({ field, message })
  if (until <= from) return yield* bad("until", '"until" must be in the future, and after "from".')
  if (until - from > longestWindowMs)
    return yield* bad("until", "A window lasts 31 days at most. For longer, stop the jobs.")
  if (app !== undefined && id !== undefined) return yield* bad("app", 'Give "app" or "job", not both.')
  if (app !== undefined && !catalog.apps.has(app)) return yield* bad("app", `The jobs file has no app "${app}".`)
  if (id !== undefined) yield* demandJob(operator, id)
  const job = id === undefined ? undefined : yield* findJob(id)
  const window = {
    // A repeat of the request has the same key, and so finds its window.
    id: (operator.key ?? (yield* newCallId)).slice(0, 12),
    app: job?.app ?? app ?? null,
    job: job?.id ?? null,
    from,
    until,
    catchUp,
    note: given.note ?? null,
    by: operator.name,
  }
  return yield* changeWindow({ kind: "open-window", window })
})

export const endWindow = (id: string) => changeWindow({ kind: "end-window", id })

/** The root's changes to maintenance windows and to the stop of every job, and each shard's copy of them. */
import * as Effect from "effect/Effect"
import { maxWindows, stopOfAll, unendedWindows, withStopOfAll, withWindow } from "../../../lib/cron/rules/Holds.ts"
import { heldQueue } from "../../../lib/cron/rules/JobIndex.ts"
import { hasApp, hasApps, outOfReach, withinReach } from "../../../lib/cron/rules/Roles.ts"
import { Caller, type Operator } from "../../../services/cron/api/Auth.ts"
import { type Holds, MaintenanceWindow } from "../../../services/cron/Holds.ts"
import type { HoldsChanged, LedgerInput, Parent } from "../../../services/cron/Ledger.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import { refused } from "../notChanged.ts"
import type { Transact } from "./transact.ts"
import { Transaction } from "./Transaction.ts"

const maxKeys = 50

const store = (tx: Transaction, holds: Holds): void => {
  tx.amend({ holds })
  tx.changes.staleQueues.push(heldQueue)
  // Their times in the index are about to change in storage.
  for (const [id, { index }] of tx.cache.rows) if (index.queue === heldQueue) tx.cache.rows.delete(id)
  tx.wakeBy(tx.now)
}

export const takeHolds = (transact: Transact, holds: Holds): Effect.Effect<Parent, StorageError> =>
  transact((tx) =>
    Effect.sync(() => {
      if (holds.version > tx.holds.version) store(tx, holds)
      return { children: tx.children }
    }),
  )

const isWithinReach = (caller: Pick<Caller, "apps">, { app }: MaintenanceWindow): boolean =>
  hasApps(caller, app === null ? null : [app])

export const windowsFor = (tx: Transaction, caller: Pick<Caller, "apps">): Array<MaintenanceWindow> =>
  unendedWindows(tx.holds, tx.now).filter((window) => window.app === null || hasApp(caller, window.app))

export const stopOfAllWarnings = (tx: Transaction, caller: Pick<Caller, "apps">): Array<string> =>
  [...tx.shard.catalog.apps.keys()]
    .filter((app) => hasApp(caller, app))
    .flatMap((app) => {
      const stop = stopOfAll(tx.holds, { app, source: "api" })
      return stop ? `${stop.by} stopped all jobs of the app ${app}, and each new one starts stopped` : []
    })

export const saveHolds = (tx: Transaction, holds: Holds): Holds => {
  store(tx, { ...holds, version: tx.holds.version + 1 })
  return tx.holds
}

const saveWindow = (tx: Transaction, window: MaintenanceWindow, action: string, { name }: Operator): HoldsChanged => {
  const { app, job, from, until, catchUp, note } = window
  const times = `${formatInstant(from)} to ${formatInstant(until)}, catching up ${catchUp}`
  const detail = [until > from ? times : "before it began", note].filter(Boolean).join(": ")
  tx.changes.audit.push({ at: tx.now, job: job ?? "*", app, action, operator: name, detail })
  return { ok: true, window, holds: saveHolds(tx, withWindow(tx.holds, window, tx.now)) }
}

const openWindow = (tx: Transaction, given: MaintenanceWindow, operator: Operator): HoldsChanged => {
  const earlier = tx.holds.windows.find(({ id }) => id === given.id)
  if (!isWithinReach(operator, given))
    return refused("forbidden", outOfReach(operator, given.app ? `the app ${given.app}` : "every app"))
  if (earlier) return { ok: true, window: earlier, holds: tx.holds }
  if (unendedWindows(tx.holds, tx.now).length >= maxWindows) {
    return refused("conflict", `${maxWindows} windows are open or planned already. End one first.`)
  }
  const note = given.note && tx.shard.catalog.redact(given.note)
  return saveWindow(tx, { ...given, note, from: Math.max(given.from, tx.now) }, "open-window", operator)
}

const endWindow = (tx: Transaction, id: string, operator: Operator): HoldsChanged => {
  const window = tx.holds.windows.find((each) => each.id === id)
  if (window === undefined) return refused("missing", "There is no such maintenance window.")
  if (!isWithinReach(operator, window)) return refused("forbidden", outOfReach(operator, "that window"))
  const until = Math.max(window.from, tx.now)
  if (until >= window.until) return { ok: true, window, holds: tx.holds }
  return saveWindow(tx, { ...window, until }, "end-window", operator)
}

export const changeHolds = (tx: Transaction, { change, operator }: LedgerInput<"changeHolds">): HoldsChanged => {
  if (change.kind === "open-window") return openWindow(tx, change.window, operator)
  if (change.kind === "end-window") return endWindow(tx, change.id, operator)
  const [{ keys = [] }, { key }] = [tx.holds, operator]
  if (key && keys.includes(key)) return { ok: true, window: undefined, holds: tx.holds }
  const note = change.note && tx.shard.catalog.redact(change.note, 1000)
  const stop = change.kind === "stop" ? ({ by: operator.name, at: tx.now, note, withAll: true } as const) : null
  const filter = withinReach(operator, { source: change.source })
  const holds = { ...withStopOfAll(tx.holds, filter, stop), keys: key ? [...keys, key].slice(-maxKeys) : keys }
  return { ok: true, window: undefined, holds: saveHolds(tx, holds) }
}

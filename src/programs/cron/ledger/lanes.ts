/** Which of each app's jobs hold a lane and which wait for one. It is an index of the stored states, kept in memory. */
import type { CatalogJob } from "../../../services/cron/Catalog.ts"
import { readyAt } from "../../../lib/cron/rules/Claims.ts"
import type { Entry } from "../../../lib/cron/rules/Entry.ts"

export interface AppLanes {
  readonly running: Set<CatalogJob>
  /** In the order in which they are to be sent. */
  waiting: Set<CatalogJob>
}

export interface Lanes {
  of(app: string): AppLanes
  note(entry: Entry): void
}

export const makeLanes = (): Lanes => {
  const apps = new Map<string, AppLanes>()
  const of = (app: string): AppLanes => {
    const lanes = apps.get(app) ?? { running: new Set(), waiting: new Set() }
    apps.set(app, lanes)
    return lanes
  }
  return {
    of,
    note: (entry) => {
      const { running, waiting } = of(entry.job.app)
      running[entry.state.claim ? "add" : "delete"](entry.job)
      waiting[readyAt(entry) < Infinity ? "add" : "delete"](entry.job)
    },
  }
}

/** Maintenance windows, and the stop of every job. A job consults them, so making one writes nothing to any job. */
import type { CatalogJob } from "../../../services/cron/Catalog.ts"
import { type Holds, MaintenanceWindow } from "../../../services/cron/Holds.ts"
import type { Grant, JobState, Stop } from "../../../services/cron/JobState.ts"
import type { JobFilter } from "../../../services/cron/LedgerStore.ts"
import { dayMs } from "../../platform/Durations.ts"
import type { Entry } from "./Entry.ts"

export const maxWindows = 100
export const longestWindowMs = 31 * dayMs

export const windowsOf = ({ windows }: Holds, job: CatalogJob): ReadonlyArray<MaintenanceWindow> =>
  windows.filter((window) =>
    window.job === null
      ? (window.app ?? job.app) === job.app
      : window.job === job.id || job.formerIds?.includes(window.job),
  )

/** Of windows that overlap, one that catches up counts. */
export const windowAt = ({ windows = [] }: Entry, time: number): MaintenanceWindow | undefined => {
  const open = windows.filter(({ from, until }) => from <= time && time < until)
  return open.find(({ catchUp }) => catchUp === "all") ?? open.find(({ catchUp }) => catchUp === "latest") ?? open[0]
}

/** The grant that makes up for a slot which a window skipped. */
export const grantAfter = ({ catchUp }: MaintenanceWindow, slot: number): Array<Grant> =>
  catchUp === "none" ? [] : [{ slot, trigger: "backfill", ...(catchUp === "latest" && { isLatest: true as const }) }]

export const unendedWindows = ({ windows }: Holds, now: number): Array<MaintenanceWindow> =>
  windows.filter(({ from, until }) => Math.max(from, now) < until)

/** Adds the window, or replaces the one with its id. */
export const withWindow = (holds: Holds, window: MaintenanceWindow, now: number): Holds => {
  const windows = [...holds.windows.filter(({ id }) => id !== window.id), window]
  const ended = windows.filter(({ from, until }) => until <= Math.max(from, now) && now - until < dayMs)
  const unended = unendedWindows({ ...holds, windows }, now).sort((a, b) => a.from - b.from)
  return { ...holds, windows: [...ended.slice(-maxWindows), ...unended] }
}

/** Sets or, with null, lifts the stop of every job that the filter takes. */
export const withStopOfAll = (
  holds: Holds,
  { apps, source }: Pick<JobFilter, "apps" | "source">,
  stop: Stop | null,
): Holds => {
  const changed = (source ? [source] : (["file", "api"] as const)).map((each) => [
    each,
    apps ? { ...holds.stops[each], ...Object.fromEntries(apps.map((app) => [app, stop])) } : { "*": stop },
  ])
  return { ...holds, stops: { ...holds.stops, ...Object.fromEntries(changed) } }
}

export const stopOfAll = ({ stops }: Holds, { app, source }: Pick<CatalogJob, "app" | "source">): Stop | undefined => {
  const byApp = stops[source] ?? {}
  return (Object.hasOwn(byApp, app) ? byApp[app] : byApp["*"]) ?? undefined
}

/** The state with which a job joins the list. While every job is stopped, so is it. */
export const joining = (holds: Holds, job: CatalogJob, state: JobState): JobState => {
  const stop = stopOfAll(holds, job)
  if (stop === undefined || state.stoppedAt !== undefined) return state
  return {
    ...state,
    stoppedAt: stop.at,
    stoppedWithAll: true,
    halt: state.halt ?? { by: "operator", at: stop.at, withAll: true },
    stops: [...(state.stops ?? []), stop],
  }
}

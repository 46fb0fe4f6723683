/** Which job a call from Vercel is for, when all that the fence knows is the route and the schedule header. */
import { tidySchedule } from "../Cadence.ts"
import type { CatalogJob } from "../../../services/cron/Catalog.ts"

/** The same for paths that differ only in a trailing slash, or in the order or encoding of the query. */
export const routeKey = (path: string): string => {
  const [, route = "", query] = /^([^?]*)\??(.*)$/s.exec(path) ?? []
  const { pathname } = new URL(`http://app/${route.replace(/^\/+|\/+$/g, "")}`)
  const parameters = new URLSearchParams(query)
  parameters.sort()
  return `${pathname}?${parameters.toString()}`
}

/** Among the jobs on one route: the one with the caller's schedule, or else the one due nearest to the call. */
export const pickJob = (
  jobs: ReadonlyArray<CatalogJob>,
  schedule: string | undefined,
  time: number,
): CatalogJob | undefined => {
  if (jobs.length <= 1) return jobs[0]
  const same = jobs.filter((job) => tidySchedule(job.schedule) === tidySchedule(schedule ?? ""))
  const distance = ({ cadence }: CatalogJob) => Math.min(time - cadence.latest(time), cadence.next(time) - time)
  return (same.length > 0 ? same : jobs).toSorted((a, b) => distance(a) - distance(b))[0]
}

/** Finds the jobs that look renamed without `formerIds`, which would leave their gate and history behind. */
import { routeKey } from "./rules/Routing.ts"

export interface JobRoute {
  readonly id: string
  readonly app: string | null
  readonly path: string | null
  readonly formerIds?: ReadonlyArray<string>
}

export interface Replacement {
  readonly from: string
  readonly to: string
}

export const replacedJobs = (before: ReadonlyArray<JobRoute>, after: ReadonlyArray<JobRoute>): Array<Replacement> => {
  const idsOf = ({ id, formerIds = [] }: JobRoute) => [id, ...formerIds]
  const routeOf = ({ app, path }: JobRoute) => `${app} ${routeKey(path ?? "")}`
  const [known, kept] = [new Set(before.map(({ id }) => id)), new Set(after.flatMap(idsOf))]
  const gone = before.filter(({ id }) => !kept.has(id))
  if (gone.length === 0) return []
  const added = Map.groupBy(
    after.filter((job) => !idsOf(job).some((id) => known.has(id))),
    routeOf,
  )
  return gone.flatMap((job) => (added.get(routeOf(job)) ?? []).slice(0, 1).map(({ id }) => ({ from: job.id, to: id })))
}

export const replacedWarning = ({ from, to }: Replacement): string =>
  `${from} left the jobs file as ${to} came with its path. If it is the same job, give it "formerIds": ["${from}"]`

/** What the gate knows of a route's fence, from the calls that it has admitted. */
import * as Fnv1a from "effect/encoding/Fnv1a"
import type { CatalogJob } from "../../../services/cron/Catalog.ts"
import type { JobState } from "../../../services/cron/JobState.ts"
import { hourMs, minuteMs } from "../../platform/Durations.ts"

/** Long enough for a daily job. Any deploy may remove a fence, so older evidence does not count. */
const longestTrustMs = 25 * hourMs

const routeHash = ({ method, path }: CatalogJob): number => Fnv1a.hash32(`${method} ${path}`)

export const fenceSeenAt = (job: CatalogJob, at: number): JobState["fenceSeen"] => ({ at, route: routeHash(job) })

/** True until the route is edited, or a slot passes without coming through the fence. */
export const isKnownFenced = (job: CatalogJob, { fenceSeen, halt, lastSlot = 0 }: JobState, now: number): boolean =>
  job.fenced &&
  halt?.by !== "unguarded" &&
  fenceSeen?.route === routeHash(job) &&
  now < Math.min(fenceSeen.at + longestTrustMs, job.cadence.next(Math.max(fenceSeen.at, lastSlot)) + minuteMs)

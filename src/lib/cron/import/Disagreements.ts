/** Compares the jobs file with what another scheduler's files say, with no Worker. */
import type { Job } from "../../../services/cron/JobsFile.ts"
import { cadenceOf, nextSlots } from "../Cadence.ts"
import { methodOf } from "../CheckJob.ts"
import { routeKey } from "../rules/Routing.ts"
import type { Scheduled } from "./ImportedJobs.ts"

/** Four weeks of an hourly job, and nearly two years of a daily one. */
const comparedSlots = 672

type Timing = Pick<Scheduled, "schedule" | "timezone">

const inWords = ({ schedule, timezone = "UTC" }: Timing): string => `"${schedule}" in ${timezone}`

const areAlike = (a: Timing, b: Timing, year: number): boolean => {
  if (inWords(a) === inWords(b)) return true
  // A frequent job's next slots span only hours, so they are also compared from the start of each day of a year.
  const [first, second] = [a, b].map(({ schedule, timezone = "UTC" }) => {
    const cadence = cadenceOf(schedule, timezone)
    const days = Array.from({ length: 366 }, (_, day) => cadence.next(Date.UTC(year, 0, day + 1) - 1))
    return [
      ...days,
      ...nextSlots(
        cadence,
        Date.UTC(year, 0),
        Math.min(1440, Math.max(comparedSlots, 86_400_000 / cadence.intervalMs)),
      ),
    ].join()
  })
  return first === second
}

export const disagreements = (theirs: ReadonlyArray<Scheduled>, ours: ReadonlyArray<Job>, year: number) => {
  const byRoute = Map.groupBy(ours, ({ path }) => routeKey(path))
  const byId = new Map(ours.map((job) => [job.id, job]))
  const matched = new Set<Job>()
  const problems = theirs.flatMap((trigger) => {
    const { file, place, path, id, hasRoute, method = "GET", timeoutSeconds = 0, scheduler } = trigger
    const named = byId.get(id)
    const candidates = hasRoute || named === undefined ? (byRoute.get(routeKey(path)) ?? []) : [named]
    const job = candidates.find((each) => areAlike(each, trigger, year))
    const where = `${file} ${place}`
    if (job === undefined) {
      const others = candidates.map((each) => `${each.id} at ${inWords(each)}`).join(" and ")
      return [
        `${where} has ${hasRoute ? path : id} at ${inWords(trigger)}, and the jobs file has ${others || "no such job"}.`,
      ]
    }
    matched.add(job)
    return [
      hasRoute && methodOf(job) !== method && `${where} sends ${method}, and ${job.id} ${methodOf(job)}.`,
      job.timeoutSeconds < timeoutSeconds &&
        `${where} may run for ${timeoutSeconds} s, and ${job.id} times out after ${job.timeoutSeconds}.`,
      hasRoute &&
        scheduler !== undefined &&
        job.scheduler === undefined &&
        `${where} calls ${job.id}, which needs "scheduler": "${scheduler}" or those calls are manual runs.`,
    ].filter((problem) => problem !== false)
  })
  return { problems, unlisted: ours.filter((job) => !matched.has(job)).map(({ id }) => id) }
}

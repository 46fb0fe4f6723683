/** The outages that the overview shows: those of an app, and times in which the Worker itself did nothing. */
import type * as Views from "../../../services/cron/api/Views.ts"
import type { FaultCount, Summary } from "../../../services/cron/LedgerStore.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"
import { counted } from "../../platform/Counted.ts"
import { dayMs } from "../../platform/Durations.ts"
import type { SlotRange } from "../rules/Backfill.ts"
import type { Outage } from "../rules/Outages.ts"
import { longPauses } from "../rules/Timekeeping.ts"

export interface AppOutage extends Outage {
  readonly app: string
  readonly until?: number
}

export interface KnownOutages {
  readonly pauses: ReadonlyArray<SlotRange>
  readonly appOutages: ReadonlyArray<AppOutage>
}

export const knownOutages = (
  { timekeeping, alerting = {}, endedOutages = [] }: Summary,
  now: number,
): KnownOutages => ({
  // The pause before the first tick ever is no outage.
  pauses: longPauses(timekeeping)
    .filter(({ after, until }) => after > 0 && now - until < dayMs)
    .map(({ after, until }) => ({ from: after, to: until })),
  appOutages: [
    ...Object.entries(alerting).flatMap(([app, { outage }]) => (outage ? { ...outage, app } : [])),
    ...endedOutages.filter(({ until = now }) => now - until < dayMs),
  ],
})

export const countedJobs = ({ jobs, more }: FaultCount): string => `${more ? "At least " : ""}${counted(jobs, "job")}`

const withCommand = (outage: Omit<Views.Outage, "command">): Views.Outage => {
  const { app, from, to } = outage.filter
  const flags = [app && `--app ${app}`, `--from ${formatInstant(from)}`, to && `--to ${formatInstant(to)}`]
  return { ...outage, command: ["pawl cron faults", ...flags].filter(Boolean).join(" ") }
}

const ofWorker = (filter: SlotRange, lost: FaultCount): Views.Outage =>
  withCommand({
    about: "worker",
    app: null,
    since: filter.from,
    until: filter.to,
    message: `No tick came from ${formatInstant(filter.from)} to ${formatInstant(filter.to)}. ${countedJobs(lost)} lost slots in that time.`,
    filter,
  })

const ofApp = ({ app, since, until, firstSlot = since, open, total }: AppOutage): Views.Outage =>
  withCommand({
    about: "app",
    app,
    since,
    until: until ?? null,
    message:
      until === undefined
        ? `The app ${app} has had an outage since ${formatInstant(since)}. Of ${counted(total, "job")} with faults, ${total - open} recovered.`
        : `The app ${app} had an outage from ${formatInstant(since)} to ${formatInstant(until)}, with faults in ${counted(total, "job")}.`,
    filter: { app, from: Math.min(firstSlot, since), ...(until && { to: until }) },
  })

/** `lost` has a count for each pause. One that cost no slot, or whose slots have been backfilled, is not shown. */
export const outagesOf = (
  { pauses, appOutages }: KnownOutages,
  lost: ReadonlyArray<FaultCount>,
): Array<Views.Outage> => {
  const isFromPause = ({ firstSlot = 0, until }: AppOutage) =>
    until !== undefined && pauses.some(({ from, to }) => from <= firstSlot && firstSlot <= to)
  return [
    ...pauses.flatMap((pause, index) => (lost[index]?.jobs ? ofWorker(pause, lost[index]) : [])),
    ...appOutages.filter((outage) => !isFromPause(outage)).map(ofApp),
  ].sort((a, b) => b.since - a.since)
}

/** When many jobs of an app have faults at once, their alerts become one outage, which lasts until all have recovered. */
import { union } from "effect/Array"
import { defaultReceiver } from "../../../services/cron/JobsFile.ts"
import { counted } from "../../platform/Counted.ts"
import { hourMs, minuteMs } from "../../platform/Durations.ts"
import { type Alert, isEnd } from "./Entry.ts"

export interface Outage {
  readonly since: number
  /** The earliest slot that any of its alerts named. */
  readonly firstSlot?: number
  /** How many jobs are in it now, and how many have been. */
  readonly open: number
  readonly total: number
  readonly lastFaultAt: number
  readonly alertedAt: number
  readonly blocking: boolean
  /** The receivers of all its jobs. */
  readonly to?: ReadonlyArray<string>
}

export interface AppAlerts {
  /** Jobs whose faults were lately alerted one by one. */
  readonly told: ReadonlyArray<{ readonly job: string; readonly at: number }>
  readonly outage?: Outage | undefined
}

const maxToldJobs = 10
/** Past this many, alerts wait a moment to see whether they are the start of an outage. */
const toldAtOnce = 3
const gatherMs = 10_000
const windowMs = 5 * minuteMs
/** Jobs fail and recover in waves, so an outage ends only after this long with no new fault. */
const settleMs = minuteMs

const isFault = (alert: Alert): boolean => !isEnd(alert)

/** Until when one app's waiting alerts are to be held. */
export const gatherUntil = ({ told, outage }: AppAlerts, alerts: ReadonlyArray<Alert>): number => {
  const faults = alerts.filter((alert) => isFault(alert) && alert.since === alert.at)
  const [first] = faults
  if (first === undefined || (outage && first.at - outage.lastFaultAt < windowMs)) return 0
  const { size } = new Set([...told.filter(({ at }) => first.at - at < windowMs), ...faults].map(({ job }) => job))
  return size > toldAtOnce && size <= maxToldJobs ? first.at + gatherMs : 0
}

const describe = (outage: Outage, example: Alert, reminder: boolean): Alert => ({
  job: example.app ?? "",
  about: "app",
  kind: "outage",
  at: example.at,
  since: outage.since,
  slot: example.slot,
  cause: `${counted(outage.open, "job")} so far, such as ${example.job}: ${example.cause}`,
  blocking: outage.blocking,
  to: outage.to,
  reminder,
})

/**
 * Takes one app's alerts in order. For each it gives what to send in its place, if anything. `members` has those of
 * their jobs that are in the outage, and is brought up to date.
 */
export const groupAlerts = (
  before: AppAlerts,
  alerts: ReadonlyArray<Alert>,
  members: Set<string>,
): { readonly state: AppAlerts; readonly sent: ReadonlyArray<Alert | undefined> } => {
  let { told, outage } = before
  let announcement: { index: number; example: Alert; reminder: boolean } | undefined

  const sent = alerts.map((alert, index): Alert | undefined => {
    const isMember = members.has(alert.job)
    if (!isFault(alert)) {
      if (!isMember) return alert
      // It stays in the outage, which thus absorbs its recovery too.
      if (alert.kind === "resolved") return undefined
      members.delete(alert.job)
      outage &&= { ...outage, open: outage.open - 1 }
      return undefined
    }
    told = told.filter(({ at }) => alert.at - at < windowMs)
    const isSpreading = outage !== undefined && alert.at - outage.lastFaultAt < windowMs
    if (!isMember) {
      // A job whose incident was alerted by itself stays so, and thus gets its own "recovered".
      if (alert.since < alert.at) return alert
      const near = alerts.slice(index).filter((each) => isFault(each) && each.at - alert.at < windowMs)
      if (!isSpreading && new Set([...told, ...near].map(({ job }) => job)).size <= maxToldJobs) {
        told = [...told.filter(({ job }) => job !== alert.job), { job: alert.job, at: alert.at }]
        return alert
      }
    }
    const { since = alert.at, open = 0, total = 0, lastFaultAt = 0, alertedAt = 0, blocking = false } = outage ?? {}
    const { to: informed = [] } = outage ?? {}
    const to = union(informed, alert.to ?? [defaultReceiver])
    const isNews = (!isMember && !isSpreading) || (alert.blocking && !blocking) || to.length > informed.length
    const isDue = isNews || alert.at - alertedAt >= hourMs
    if (isDue) announcement ??= { index, example: alert, reminder: !isNews }
    const joined = Number(!isMember)
    members.add(alert.job)
    outage = {
      since,
      firstSlot: Math.min(outage?.firstSlot ?? Infinity, alert.slot),
      open: open + joined,
      total: total + joined,
      lastFaultAt: isMember ? lastFaultAt : alert.at,
      alertedAt: isDue ? alert.at : alertedAt,
      blocking: blocking || alert.blocking,
      to,
    }
    return undefined
  })
  if (outage && announcement) {
    const extent = announcement.reminder ? outage : { ...outage, open: outage.total }
    sent[announcement.index] = describe(extent, announcement.example, announcement.reminder)
  }
  return { state: { told, outage }, sent }
}

export const outageEndsAt = ({ outage }: AppAlerts): number =>
  outage?.open === 0 ? outage.lastFaultAt + settleMs : Infinity

export const outageEnded = (app: string, { since, total, to }: Outage, now: number): Alert => ({
  job: app,
  about: "app",
  kind: "recovered",
  at: now,
  since,
  slot: now,
  cause: `None of its ${counted(total, "job")} has a fault any more`,
  blocking: false,
  reminder: false,
  to,
})

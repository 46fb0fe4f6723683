/** The bodies of alerts: a Standard Webhooks event, a message for Slack or Discord, or an event for PagerDuty. */
import { type Alert, isEnd } from "../rules/Entry.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"

const headlines: Record<Alert["kind"], string> = {
  missed: "missed a slot",
  failed: "failed",
  unknown: "has a run whose outcome is unknown",
  breaker: "is stopped by its breaker",
  recovered: "has recovered",
  closed: "is gone",
  resolved: "is resolved",
  stray: "is missing from the jobs file",
  outage: "has an outage",
  silent: "has stopped firing",
}

const linkTo = (origin: string | undefined, { job, kind, about }: Alert): string | null =>
  origin ? `${origin}/${kind === "stray" || about ? "" : `#/jobs/${job}`}` : null

const commandFor = ({ job, kind, blocking, about }: Alert): string =>
  kind === "stray" || about
    ? "pawl cron status"
    : `pawl cron ${kind === "breaker" ? "resume" : blocking ? "resolve" : "history"} ${job}`

const titleOf = (alert: Alert, name = alert.job): string =>
  `${alert.reminder ? "Reminder: " : ""}${alert.about === "app" ? "The app " : alert.about ? "The " : ""}${name} ${headlines[alert.kind]}${alert.blocking ? " and waits for a person" : ""}`

export const webhookEvent = (alert: Alert, origin: string | undefined) => ({
  type: `cron.${alert.kind}`,
  timestamp: formatInstant(alert.at),
  data: {
    job: alert.job,
    about: alert.about ?? (alert.kind === "stray" ? "route" : "job"),
    title: titleOf(alert),
    cause: alert.cause,
    slot: formatInstant(alert.slot),
    since: formatInstant(alert.since),
    blocked: alert.blocking,
    reminder: alert.reminder,
    link: linkTo(origin, alert),
    command: commandFor(alert),
  },
})

const severityOf = ({ kind, blocking }: Alert): string =>
  blocking ? "critical" : kind === "missed" ? "warning" : "error"

/**
 * Every alert of an incident has the same `dedup_key`, so they open, add to and resolve one alert in PagerDuty. `firstId`
 * is the id that a renamed job had at first. A route that no job has raises its alert anew each day.
 */
export const pagerDutyEvent = (alert: Alert, origin: string | undefined, firstId = alert.job): object => {
  const { title, link, about, ...details } = webhookEvent(alert, origin).data
  const dedup_key = ["pawl", about, about === "route" ? "" : alert.since, firstId]
    .join(":")
    .slice(0, 255)
    .toWellFormed()
  if (isEnd(alert)) return { event_action: "resolve", dedup_key }
  return {
    event_action: "trigger",
    dedup_key,
    payload: {
      summary: `${title}: ${alert.cause}`.slice(0, 1024).toWellFormed(),
      source: origin === undefined ? "pawl" : new URL(origin).host,
      severity: severityOf(alert),
      timestamp: formatInstant(alert.at),
      component: alert.job,
      group: alert.app,
      class: alert.kind,
      custom_details: details,
    },
    client: "Pawl",
    ...(link && { client_url: link, links: [{ href: link, text: "Open in Cron Control" }] }),
  }
}

const toldInFull = 3

/** Inside a code span, text is neither formatted nor linked. */
const asCode = (text: string): string => `\`${text.replaceAll("`", "'").replace(/\s+/g, " ").toWellFormed()}\``

/** One message for all, since chat webhooks take one post a second. */
const digest = (alerts: ReadonlyArray<Alert>, origin: string | undefined): string => {
  const told = alerts
    .slice(0, toldInFull)
    .map((alert) =>
      [
        `${titleOf(alert, asCode(alert.job))} (slot ${formatInstant(alert.slot)})`,
        ...(isEnd(alert) ? [] : [asCode(alert.cause), linkTo(origin, alert) ?? asCode(commandFor(alert))]),
      ].join("\n"),
    )
  const rest = alerts.slice(toldInFull).map(({ job, kind }) => `${asCode(job)} (${kind})`)
  return [...told, ...(rest.length > 0 ? [`And ${rest.length} more: ${rest.join(", ")}`] : [])].join("\n\n")
}

/** A message, and how many of the alerts it tells of. The others are left for the next. */
export interface Message {
  readonly body: object
  readonly count: number
}

const fitting = (alerts: ReadonlyArray<Alert>, maxLength: number, textOf: (some: ReadonlyArray<Alert>) => string) => {
  const count = Math.max(
    1,
    alerts.findLastIndex((_, index) => textOf(alerts.slice(0, index + 1)).length <= maxLength) + 1,
  )
  return { count, text: textOf(alerts.slice(0, count)) }
}

/** Slack splits a message of over 4,000 characters. Without `<`, no text can be a mention or a disguised link. */
export const slackMessage = (alerts: ReadonlyArray<Alert>, origin: string | undefined): Message => {
  const { count, text } = fitting(alerts, 4000, (some) =>
    digest(some, origin).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
  )
  return { count, body: { text, unfurl_links: false, unfurl_media: false } }
}

const suppressEmbeds = 4

/** Discord refuses a message of over 2,000 characters, which no single alert comes to. */
export const discordMessage = (alerts: ReadonlyArray<Alert>, origin: string | undefined): Message => {
  const { count, text } = fitting(alerts, 2000, (some) => digest(some, origin))
  return { count, body: { content: text, allowed_mentions: { parse: [] }, flags: suppressEmbeds } }
}

/** The bodies of alerts: a Standard Webhooks event, or a message for Slack or Discord. */
import type { Alert } from "../rules/Entry.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"

const headlines: Record<Alert["kind"], string> = {
  missed: "missed a slot",
  failed: "failed",
  unknown: "has a run whose outcome is unknown",
  breaker: "is stopped by its breaker",
  recovered: "has recovered",
  closed: "is gone",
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

const titleOf = (alert: Alert): string =>
  `${alert.reminder ? "Reminder: " : ""}${alert.about === "app" ? "The app " : alert.about ? "The " : ""}${alert.job} ${headlines[alert.kind]}${alert.blocking ? " and waits for a person" : ""}`

export const webhookEvent = (alert: Alert, origin: string | undefined): object => ({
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

const toldInFull = 3
const discordMaxLength = 2000

/** One message for all, since chat webhooks take one post a second. */
const digest = (alerts: ReadonlyArray<Alert>, origin: string | undefined): string => {
  // Inside a code span a cause stays text.
  const told = alerts
    .slice(0, toldInFull)
    .map((alert) =>
      [
        `${titleOf(alert)} (slot ${formatInstant(alert.slot)})`,
        ...(alert.kind === "recovered"
          ? []
          : [`\`${alert.cause.replaceAll("`", "'")}\``, linkTo(origin, alert) ?? commandFor(alert)]),
      ].join("\n"),
    )
  const rest = alerts.slice(toldInFull).map(({ job, kind }) => `${job} (${kind})`)
  return [...told, ...(rest.length > 0 ? [`And ${rest.length} more: ${rest.join(", ")}`] : [])].join("\n\n")
}

export const slackMessage = (alerts: ReadonlyArray<Alert>, origin: string | undefined): object => ({
  text: digest(alerts, origin).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
})

export const discordMessage = (alerts: ReadonlyArray<Alert>, origin: string | undefined): object => ({
  content: digest(alerts, origin).slice(0, discordMaxLength),
  allowed_mentions: { parse: [] },
})

/** The bodies of alerts: a Standard Webhooks event, or a message for Slack or Discord. */
import type { Alert } from "../rules/Entry.ts"
import { formatInstant } from "../../../services/platform/Instant.ts"

const headlines: Record<Alert["kind"], string> = {
  missed: "missed a slot",
  failed: "failed",
  unknown: "has a run whose outcome is unknown",
  breaker: "is stopped by its breaker",
  recovered: "has recovered",
  stray: "is missing from the jobs file",
}

const linkTo = (origin: string | undefined, { job, kind }: Alert): string | null =>
  origin ? `${origin}/${kind === "stray" ? "" : `#/jobs/${job}`}` : null

const commandFor = ({ job, kind, blocking }: Alert): string =>
  kind === "stray"
    ? "pawl cron status"
    : `pawl cron ${kind === "breaker" ? "resume" : blocking ? "resolve" : "history"} ${job}`

const titleOf = (alert: Alert): string =>
  `${alert.reminder ? "Reminder: " : ""}${alert.job} ${headlines[alert.kind]}${alert.blocking ? " and waits for a person" : ""}`

export const webhookEvent = (alert: Alert, origin: string | undefined): object => ({
  type: `cron.${alert.kind}`,
  timestamp: formatInstant(alert.at),
  data: {
    job: alert.job,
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

/** One message for all, since an outage raises an alert for every job and chat webhooks take one post a second. */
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

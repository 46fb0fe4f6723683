/** Prometheus's text format. The figures are stored state, so they survive restarts. Ids need no escaping. */
import type { Survey } from "../../../services/cron/Ledger.ts"
import { Outcome } from "../../../services/cron/Run.ts"
import { type Entry, ownerOf } from "../rules/Entry.ts"
import { isBlocked } from "../rules/Incidents.ts"

type Sample = readonly [labels: string, value: number | undefined]

const family = (name: string, help: string, samples: ReadonlyArray<Sample>): string =>
  [
    `# HELP pawl_cron_${name} ${help}`,
    `# TYPE pawl_cron_${name} ${name.endsWith("_total") ? "counter" : "gauge"}`,
    ...samples.flatMap(([labels, value]) => (value === undefined ? [] : `pawl_cron_${name}${labels} ${value}`)),
    "",
  ].join("\n")

const seconds = (millis: number | undefined) => (millis === undefined ? undefined : millis / 1000)

const labelsOf = ({ job }: Entry, extra = ""): string => `{app="${job.app}",job_id="${job.id}"${extra}}`

const outcomes = Outcome.literals.filter((outcome) => outcome !== "running")

export const fileJobMetrics = (
  entries: ReadonlyArray<Entry>,
  lastTickAt: number,
  undeliveredAlerts: number,
): string => {
  const gauge = (name: string, help: string, value: (entry: Entry) => number | undefined) =>
    family(
      name,
      help,
      entries.map((entry) => [labelsOf(entry), value(entry)]),
    )
  const slots = entries.flatMap((entry) =>
    outcomes.map((outcome): Sample => [labelsOf(entry, `,outcome="${outcome}"`), entry.state.totals[outcome] ?? 0]),
  )
  return [
    family("slots_total", "Slots by how they ended.", slots),
    gauge("blocked", "1 while a fault keeps the job waiting for a person.", (entry) => Number(isBlocked(entry))),
    gauge("stopped", "1 while gate or ledger is stopped.", ({ state }) =>
      Number(Boolean(state.halt ?? state.stoppedAt)),
    ),
    gauge("running", "1 while a run is under way or unresolved.", ({ state }) =>
      Number(Boolean(state.active ?? state.claim)),
    ),
    gauge("owned", "1 if Pawl owns the job, 0 if another scheduler does.", (entry) =>
      Number(ownerOf(entry) === "cloudflare"),
    ),
    gauge("consecutive_failures", "Slots in a row that did not succeed.", ({ state }) => state.failures),
    gauge("last_success_timestamp_seconds", "When a run last succeeded.", ({ state }) => seconds(state.lastOkAt)),
    gauge("last_duration_seconds", "How long the last run took.", ({ state }) => seconds(state.lastDurationMs)),
    family("last_tick_timestamp_seconds", "When the trigger last fired.", [["", seconds(lastTickAt)]]),
    family("undelivered_alerts", "Alerts that wait for a receiver.", [["", undeliveredAlerts]]),
  ].join("")
}

/** Run-time jobs are summed by app, since a series for each of a million would swamp any scraper. */
export const shardMetrics = (shards: ReadonlyArray<Survey>): string => {
  const apps = [...new Set(shards.flatMap((shard) => Object.keys(shard.apps)))]
  const total = (count: (shard: Survey) => number | undefined) =>
    shards.reduce((sum, shard) => sum + (count(shard) ?? 0), 0)
  const jobs = apps.map((app): Sample => [`{app="${app}"}`, total((shard) => shard.apps[app]?.runtime)])
  const slots = apps.flatMap((app) =>
    outcomes.map((outcome): Sample => [
      `{app="${app}",outcome="${outcome}"}`,
      total((shard) => shard.apps[app]?.[outcome]),
    ]),
  )
  return [
    family("runtime_jobs", "Jobs made at run time.", jobs),
    family("runtime_slots_total", "Their slots, by how they ended.", slots),
    family("attention_jobs", "Jobs of either kind that need attention.", [["", total(({ attention }) => attention)]]),
    family("shards", "Ledger objects.", [["", shards.length]]),
  ].join("")
}

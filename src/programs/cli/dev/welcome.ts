import type { DevEndpoints } from "../../../services/cli/Endpoints.ts"
import type { Output } from "../../../services/cli/Output.ts"
import { accessTokenName, type Settings } from "../../../services/cli/Tokens.ts"
import type { JobsFile } from "../../../services/cron/JobsFile.ts"
import { readSettings } from "../../../lib/cron/ReadSettings.ts"

export interface Running {
  readonly endpoints: typeof DevEndpoints.Type
  readonly signInUrl?: string
  readonly exampleUrl: string | undefined
  /** The site is empty but has an admin, so its setup wizard will not show. */
  readonly offersSetup: boolean
  readonly stateDirectory: string
  readonly jobs: JobsFile | undefined
}

/** Says why no job will run, which would otherwise look like a fault. */
export const cronRemarks = (variables: Settings, jobs: JobsFile): ReadonlyArray<string> => {
  const { problems, enabledJobs, apps } = readSettings(variables, jobs)
  const awake = jobs.jobs.some(({ id, app }) => enabledJobs.has(id) && apps.get(app)?.mode !== "off")
  return awake || jobs.jobs.length === 0
    ? problems
    : [...problems, "Every job is dormant: none is in CRON_CONTROL_ENABLED_JOBS with its app's mode set to active."]
}

export const welcome = (
  output: Output["Service"],
  { endpoints, signInUrl = "", exampleUrl, stateDirectory, offersSetup, jobs }: Running,
): string => {
  const { cronUrl, cronToken = "", siteUrl, siteToken = "" } = endpoints
  const link = (url: string) => output.paint("strong", url)
  const token = (name: string, value: string) => ["", output.paint("faint", `${name}=${value}`)]
  const places = [
    siteUrl && [
      ["Site", link(siteUrl)],
      ["Its console", link(`${siteUrl}/admin`)],
      ["Sign in, once", link(signInUrl)],
      token(accessTokenName.site, siteToken),
    ],
    cronUrl && [["Cron console", link(cronUrl)], token(accessTokenName.cron, cronToken)],
    exampleUrl && [["Example app", link(exampleUrl)]],
    [["Data", stateDirectory]],
  ]
  const job = jobs?.jobs[0]?.id
  const commands = [
    cronUrl && [["npx pawl cron status", "Every job, with what needs attention first"]],
    job && [[`npx pawl cron history ${job}`, "One job's runs"]],
    siteUrl && [["npx pawl site import PATH", "Take in Markdown, WordPress or Ghost"]],
    siteUrl && offersSetup ? [["npx pawl dev --setup --state NEW", "A site that starts at its setup wizard"]] : [],
  ]
  const list = (groups: typeof places) =>
    output.table(
      [],
      groups.flatMap((rows) => rows || []).map((cells) => ["", ...cells]),
    )
  return [
    "Pawl is running. Ctrl-C stops it.",
    list(places),
    "In another terminal, in this folder:",
    list(commands),
  ].join("\n\n")
}

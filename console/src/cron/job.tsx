/** How a job is read, named and linked, on every screen. */
import { Anchor, Badge } from "@mantine/core"
import { Link, useParams } from "react-router"
import type { Owner } from "../../../src/services/cron/Run.ts"
import type { JobSummary } from "../../../src/services/cron/api/Views.ts"
import { cron } from "./api.ts"
import { refreshMs, useLive } from "./live.ts"

export const refreshMsOf = (job: Pick<JobSummary, "status"> | undefined): number =>
  job?.status === "running" || job?.status === "waiting" ? 1000 : refreshMs

/** The apps that the person can see. */
export const useApps = (): Array<string> =>
  useLive(["apps"], cron.jobs.overview({ query: { limit: 0 } }), { refetchInterval: false }).data?.apps.map(
    ({ name }) => name,
  ) ?? []

/** The job that the address names. It is read more often while something is about to change. */
export const useJob = () => {
  const job = useParams().job!
  const query = useLive(["job", job], cron.jobs.detail({ params: { job } }), {
    refetchInterval: ({ state: { data } }) => refreshMsOf(data),
  })
  return { id: job, query }
}

export const schedulerName = (owner: Owner, job: { readonly otherScheduler: string }): string =>
  owner === "cloudflare" ? "Pawl" : job.otherScheduler

export const statuses = {
  idle: { color: "gray", label: "Idle", meaning: "Waits for its next slot." },
  waiting: { color: "blue", label: "Queued", meaning: "Waits for a lane." },
  running: { color: "blue", label: "Running", meaning: "A run is under way." },
  blocked: { color: "red", label: "Blocked", meaning: "Waits for a person." },
  stopped: { color: "yellow", label: "Stopped", meaning: "Skips its slots." },
  maintenance: { color: "yellow", label: "Maintenance", meaning: "Skips its slots until the window ends." },
  finished: { color: "gray", label: "Finished", meaning: "Its one call is over." },
  dormant: { color: "gray", label: "Dormant", meaning: "Pawl is not watching it." },
}

export const StatusBadge = ({ status }: Pick<JobSummary, "status">) => (
  <Badge color={statuses[status].color} miw="max-content">
    {statuses[status].label}
  </Badge>
)

export const JobLink = ({ id, under = "jobs" }: { id: string; under?: "jobs" | "handover" }) => (
  <Anchor component={Link} to={`/${under}/${id}`} size="sm" fw={550} style={{ overflowWrap: "anywhere" }}>
    {id}
  </Anchor>
)

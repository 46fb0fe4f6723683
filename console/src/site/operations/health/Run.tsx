import { Code } from "@mantine/core"
import { useParams } from "react-router"
import type { Run as Data } from "../../../../../src/services/platform/Runs.ts"
import { Facts, Outdated } from "../../../shell/Figures.tsx"
import { Page, Section } from "../../../shell/Page.tsx"
import { RunBadge, RunSteps } from "../../../shell/RunSteps.tsx"
import { Loaded } from "../../../shell/States.tsx"
import { formatDuration, Time } from "../../../shell/Time.tsx"
import { useNames } from "../../api.ts"
import { useRun } from "../../LiveRun.tsx"
import { Retry } from "../FollowedRun.tsx"
import { nameOfWorkflow } from "./workflows.ts"

const Details = ({ run }: { run: Data }) => {
  const nameOf = useNames()
  return (
    <>
      <Section title="Steps" actions={<RunBadge status={run.status} />}>
        <RunSteps run={run} />
      </Section>
      <Section title="Details">
        <Facts
          facts={{
            "Started by": nameOf(run.actor, run.token),
            Started: <Time at={run.createdAt} exact />,
            Took: run.finishedAt && formatDuration(Date.parse(run.finishedAt) - Date.parse(run.createdAt)),
            Wakes: run.status === "waiting" && run.wakeAt && <Time at={run.wakeAt} exact />,
            About: run.subject,
            Workflow: run.workflow,
            Run: <Code>{run.id}</Code>,
            "In Cloudflare's dashboard": <Code>{run.instanceId}</Code>,
          }}
        />
        {run.result !== null && (
          <details>
            <summary>Its result</summary>
            <Code block mt="xs" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
              {JSON.stringify(run.result, null, 2)}
            </Code>
          </details>
        )}
      </Section>
    </>
  )
}

export default function Run() {
  const query = useRun(useParams().id)
  const run = query.data
  return (
    <Page
      narrow
      title={run ? nameOfWorkflow(run.workflow) : "Run"}
      back={{ to: "/health", label: "Health" }}
      actions={run?.status === "failed" && <Retry run={run} />}
    >
      <Outdated query={query} />
      <Loaded query={query}>{(run) => <Details run={run} />}</Loaded>
    </Page>
  )
}

import { Button, CopyButton } from "@mantine/core"
import { useParams } from "react-router"
import type { Run as Data } from "../../../../../src/services/platform/Runs.ts"
import { ImportReport } from "../../../../../src/services/site/Imports.ts"
import { Facts, Outdated } from "../../../shell/Figures.tsx"
import { Page, Section } from "../../../shell/Page.tsx"
import { RunBadge, RunSteps } from "../../../shell/RunSteps.tsx"
import { Loaded } from "../../../shell/States.tsx"
import { formatDuration, Time } from "../../../shell/Time.tsx"
import { useNames } from "../../api.ts"
import { useRun } from "../../LiveRun.tsx"
import { FailureActions, resultOf, RunLabel } from "../FollowedRun.tsx"
import { ReportButton } from "../moving/PastImports.tsx"
import { nameOfWorkflow } from "./workflows.ts"

/** The record has the ids by which Cloudflare's dashboard and the command line know the run. */
const CopyRecord = ({ run }: { run: Data }) => (
  <CopyButton value={JSON.stringify(run, null, 2)}>
    {({ copied, copy }) => (
      <Button variant="default" size="xs" onClick={copy}>
        {copied ? "Copied" : "Copy the record for a developer"}
      </Button>
    )}
  </CopyButton>
)

const Details = ({ run }: { run: Data }) => {
  const nameOf = useNames()
  return (
    <>
      <Section title="Steps" actions={<RunBadge status={run.status} />}>
        <RunSteps run={run} />
      </Section>
      <Section title="Details" actions={<CopyRecord run={run} />}>
        <Facts
          facts={{
            "Started by": nameOf(run.actor, run.token),
            Started: <Time at={run.createdAt} exact />,
            Took: run.finishedAt && formatDuration(Date.parse(run.finishedAt) - Date.parse(run.createdAt)),
            Wakes: run.status === "waiting" && run.wakeAt && <Time at={run.wakeAt} exact />,
          }}
        />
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
      description={run && <RunLabel run={run} />}
      actions={run && (resultOf(ImportReport, run) ? <ReportButton runId={run.id} /> : <FailureActions run={run} />)}
    >
      <Outdated query={query} />
      <Loaded query={query}>{(run) => <Details run={run} />}</Loaded>
    </Page>
  )
}

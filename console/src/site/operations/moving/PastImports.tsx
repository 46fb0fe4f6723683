import { Box, Button, Group, Text } from "@mantine/core"
import { Link } from "react-router"
import { importSubject } from "../../../../../src/services/site/Imports.ts"
import { Section } from "../../../shell/Page.tsx"
import { usePages } from "../../../shell/requests.ts"
import { RunBadge } from "../../../shell/RunSteps.tsx"
import { More } from "../../../shell/States.tsx"
import { Time } from "../../../shell/Time.tsx"
import { site, useNames } from "../../api.ts"
import { RunLabel } from "../FollowedRun.tsx"

export const ReportButton = ({ runId }: { runId: string }) => (
  <Button component={Link} to={`/import?run=${runId}`} variant="default" size="xs">
    See the report
  </Button>
)

export const PastImports = () => {
  const nameOf = useNames()
  const query = usePages(
    ["imports"],
    (page) => site.runs.list({ query: { subject: importSubject, workflow: "ImportContent", limit: 5, ...page } }),
    ({ runs }) => runs,
  )
  if (!query.data?.length) return null
  return (
    <Section title="Earlier imports" description="A report is kept for 7 days.">
      {query.data.map((run) => (
        <Group key={run.id} gap="xs" role="group" aria-label="An import">
          <Box flex="1 1 12rem" miw={0}>
            <RunLabel run={run} />
            <Text size="xs" c="dimmed">
              <Time at={run.createdAt} exact /> by {nameOf(run.actor, run.token)}
            </Text>
          </Box>
          <RunBadge status={run.status} />
          <ReportButton runId={run.id} />
        </Group>
      ))}
      <More query={query} />
    </Section>
  )
}

import { Anchor, Group, NativeSelect, Table, Text } from "@mantine/core"
import { useInterval } from "@mantine/hooks"
import { Link } from "react-router"
import { RunStatus, type RunSummary } from "../../../../../src/services/platform/Runs.ts"
import { useValues } from "../../../shell/Form.tsx"
import { Section } from "../../../shell/Page.tsx"
import { usePages } from "../../../shell/requests.ts"
import { RunBadge } from "../../../shell/RunSteps.tsx"
import { Loaded, More } from "../../../shell/States.tsx"
import { Time, withLocalTimes } from "../../../shell/Time.tsx"
import { inWords } from "../../../shell/words.ts"
import { site, useNames } from "../../api.ts"
import { FailureActions, RunLabel } from "../FollowedRun.tsx"
import { nameOfWorkflow, workflowNames } from "./workflows.ts"

export const refreshMs = 10_000

export const RunTable = ({ label, runs }: { label: string; runs: ReadonlyArray<RunSummary> }) => {
  const nameOf = useNames()
  return (
    <Table aria-label={label} verticalSpacing={8} horizontalSpacing="xs">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Run</Table.Th>
          <Table.Th visibleFrom="sm">Started by</Table.Th>
          <Table.Th visibleFrom="xs">When</Table.Th>
          <Table.Th>Status</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {runs.map(({ id, workflow, status, actor, token, createdAt, wakeAt, error, skipped }, index) => (
          <Table.Tr key={id}>
            <Table.Td w="50%">
              <Anchor component={Link} to={`/health/runs/${id}`} size="sm" fw={550}>
                {nameOfWorkflow(workflow)}
              </Anchor>{" "}
              <RunLabel run={runs[index]!} />
              <Text
                size="xs"
                c={status === "failed" ? "red" : "dimmed"}
                lineClamp={2}
                style={{ overflowWrap: "anywhere" }}
              >
                {withLocalTimes(error ?? skipped ?? (status === "waiting" && wakeAt ? `Wakes at ${wakeAt}` : ""))}
              </Text>
            </Table.Td>
            <Table.Td visibleFrom="sm">{nameOf(actor, token)}</Table.Td>
            <Table.Td visibleFrom="xs">
              <Time at={createdAt} />
            </Table.Td>
            <Table.Td>
              <Group gap="xs" justify="space-between" miw={84}>
                <RunBadge status={status} />
                <FailureActions run={runs[index]!} size="xs" />
              </Group>
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  )
}

const statuses = [
  { value: "", label: "Any status" },
  ...RunStatus.literals.map((value) => ({ value, label: inWords(value) })),
]
const kinds = Object.entries({ "": "Any kind", ...workflowNames }).map(([value, label]) => ({ value, label }))

export const Runs = () => {
  const { values, text } = useValues({ status: "" as RunStatus | "", workflow: "" })
  const { status, workflow } = values
  const query = usePages(
    ["runs", values],
    (page) =>
      site.runs.list({ query: { ...page, limit: 20, ...(status && { status }), ...(workflow && { workflow }) } }),
    ({ runs }) => runs,
  )
  useInterval(() => document.hidden || void query.refetch(), refreshMs, { autoInvoke: true })
  const filters = (
    <>
      <NativeSelect aria-label="Kind of run" data={kinds} {...text("workflow")} />
      <NativeSelect aria-label="Status" data={statuses} {...text("status")} />
    </>
  )
  return (
    <Section title="Runs" description="Background work of the last 30 days." actions={filters}>
      <Loaded query={query}>
        {(runs) =>
          runs.length > 0 ? (
            <RunTable label="Runs" runs={runs} />
          ) : (
            <Text size="sm" c="dimmed">
              There is no such run.
            </Text>
          )
        }
      </Loaded>
      <More query={query} />
    </Section>
  )
}

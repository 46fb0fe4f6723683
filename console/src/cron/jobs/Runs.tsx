import { Box, Button, Group, Table, Text } from "@mantine/core"
import { keepPreviousData } from "@tanstack/react-query"
import { useState } from "react"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import type { JobDetail, RunView } from "../../../../src/services/cron/api/Views.ts"
import { Section } from "../../shell/Page.tsx"
import { Loaded } from "../../shell/States.tsx"
import { formatDuration, formatTime, localZone } from "../../shell/Time.tsx"
import { inWords } from "../../shell/words.ts"
import { cron } from "../api.ts"
import { refreshMsOf, schedulerName } from "../job.tsx"
import { useLive } from "../live.ts"
import { Output } from "./Output.tsx"
import { OutcomeLabel, SlotTime } from "./Slots.tsx"

const rowsShown = 15

const skipReasons = {
  stopped: "The job was stopped",
  owner: "The other scheduler owned the job",
  overlap: "An earlier run was still under way",
  "unresolved-run": "An earlier run was unresolved",
  duplicate: "The slot had already run",
}

const causeOf = ({ cause, reason }: RunView): string | undefined => cause ?? (reason && skipReasons[reason])

type RunGroup = [RunView, ...Array<RunView>]

/** Slots in a row that nobody started, for one cause, share a row. They would otherwise bury the run that matters. */
const groupsOf = (runs: ReadonlyArray<RunView>): Array<RunGroup> => {
  const groups: Array<RunGroup> = []
  const keyOf = (run: RunView) => (run.startedAt === null ? `${run.outcome} ${causeOf(run)}` : run.slot)
  for (const run of runs) {
    const last = groups.at(-1)
    if (last && keyOf(last[0]) === keyOf(run)) last.push(run)
    else groups.push([run])
  }
  return groups
}

const Account = ({ run }: { run: RunView }) => (
  <>
    {causeOf(run)}
    {run.report && (
      <Text inherit c="dimmed" style={{ whiteSpace: "pre-wrap" }}>
        {run.report}
      </Text>
    )}
    {run.output && (
      <details>
        <summary>Output</summary>
        <Output text={run.output} />
      </details>
    )}
  </>
)

const Row = ({ group, job }: { group: RunGroup; job: JobDetail }) => {
  const [run] = group
  const how = [
    run.scheduler && schedulerName(run.scheduler, job),
    run.trigger !== "schedule" && inWords(run.trigger).toLowerCase(),
    run.attempts > 1 && `${run.attempts} attempts`,
  ]
  return (
    <Table.Tr>
      <Table.Td>
        <SlotTime at={run.slot} />
        {group.length > 1 && (
          <Text size="xs" c="dimmed">
            {counted(group.length, "slot")}, from {formatTime(group.at(-1)!.slot)}
          </Text>
        )}
        <Box hiddenFrom="sm" fz="xs" style={{ overflowWrap: "anywhere" }}>
          <Account run={run} />
        </Box>
      </Table.Td>
      <Table.Td>
        <OutcomeLabel outcome={run.outcome} />
      </Table.Td>
      <Table.Td visibleFrom="sm" style={{ overflowWrap: "anywhere" }}>
        <Account run={run} />
      </Table.Td>
      <Table.Td visibleFrom="sm">{how.filter(Boolean).join(", ")}</Table.Td>
      {[run.latenessMs, run.durationMs].map((ms, index) => (
        <Table.Td key={index} visibleFrom="sm" ta="right" style={{ whiteSpace: "nowrap" }}>
          {ms !== null && formatDuration(Math.max(0, ms))}
        </Table.Td>
      ))}
    </Table.Tr>
  )
}

const Rows = ({ groups, job }: { groups: ReadonlyArray<RunGroup>; job: JobDetail }) => (
  <Table aria-label="Runs" verticalSpacing={8} horizontalSpacing="xs" tabularNums>
    <Table.Thead>
      <Table.Tr>
        <Table.Th>Slot</Table.Th>
        <Table.Th>Outcome</Table.Th>
        <Table.Th visibleFrom="sm">Cause and report</Table.Th>
        <Table.Th visibleFrom="sm">Sent by</Table.Th>
        <Table.Th visibleFrom="sm" ta="right">
          Late by
        </Table.Th>
        <Table.Th visibleFrom="sm" ta="right">
          Took
        </Table.Th>
      </Table.Tr>
    </Table.Thead>
    <Table.Tbody>
      {groups.map((group) => (
        <Row key={group[0].slot} group={group} job={job} />
      ))}
    </Table.Tbody>
  </Table>
)

export const Runs = ({ job }: { job: JobDetail }) => {
  const [cursors, setCursors] = useState<ReadonlyArray<number>>([])
  const before = cursors.at(-1)
  const query = useLive(
    ["history", job.id, before],
    cron.jobs.history({ params: { job: job.id }, query: { before, limit: 500 } }),
    { placeholderData: keepPreviousData, gcTime: 0, refetchInterval: refreshMsOf(job) },
  )
  return (
    <Section title="Runs" description={`Newest first. Times are in ${localZone}.`}>
      <Loaded query={query}>
        {({ runs, next }) => {
          const groups = groupsOf(runs)
          const older = groups.length > rowsShown ? groups[rowsShown - 1]!.at(-1)!.slot : next
          return (
            <>
              <Rows job={job} groups={groups.slice(0, rowsShown)} />
              {(before !== undefined || older !== null) && (
                <Group justify="flex-end" gap="xs">
                  <Button
                    variant="default"
                    size="xs"
                    disabled={before === undefined}
                    onClick={() => setCursors(cursors.slice(0, -1))}
                  >
                    Newer
                  </Button>
                  <Button
                    variant="default"
                    size="xs"
                    disabled={older === null}
                    onClick={() => setCursors([...cursors, older!])}
                  >
                    Older
                  </Button>
                </Group>
              )}
            </>
          )
        }}
      </Loaded>
    </Section>
  )
}

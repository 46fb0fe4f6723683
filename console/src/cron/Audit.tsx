import { Box, Paper, Stack, Table, Text, TextInput } from "@mantine/core"
import { useDebouncedValue } from "@mantine/hooks"
import * as Effect from "effect/Effect"
import { Search } from "lucide-react"
import { useState } from "react"
import type { AuditRecord } from "../../../src/services/cron/api/Views.ts"
import { Page } from "../shell/Page.tsx"
import { usePages } from "../shell/requests.ts"
import { Loaded, More } from "../shell/States.tsx"
import { Time, withLocalTimes } from "../shell/Time.tsx"
import { inWords } from "../shell/words.ts"
import { cron } from "./api.ts"
import { JobLink } from "./job.tsx"

const Row = ({ record: { at, operator, action, job, detail }, named }: { record: AuditRecord; named: boolean }) => (
  <Table.Tr>
    <Table.Td visibleFrom="sm" w={180}>
      <Time at={at} exact />
    </Table.Td>
    <Table.Td visibleFrom="sm" w={160}>
      {operator}
    </Table.Td>
    <Table.Td style={{ overflowWrap: "anywhere" }}>
      {inWords(action)} {named && <JobLink id={job} />}
      <Text size="xs" c="dimmed">
        {withLocalTimes(detail)}
      </Text>
      <Box hiddenFrom="sm" fz="xs">
        {operator}, <Time at={at} exact />
      </Box>
    </Table.Td>
  </Table.Tr>
)

/** Of one job, or of all. */
export const Trail = ({ job }: { job: string | undefined }) => {
  const query = usePages(
    ["audit", job],
    ({ after }) =>
      Effect.map(
        cron.jobs.audit({
          query: { job, before: after === undefined ? undefined : Number(after), limit: job ? 10 : 50 },
        }),
        ({ records, next }) => ({ records, next: next?.toString() ?? null }),
      ),
    ({ records }) => records,
  )
  return (
    <Loaded query={query}>
      {(records) =>
        records.length === 0 ? (
          <Text size="sm" c="dimmed">
            Nobody has stopped, resumed, run, resolved or moved {job ? "this job" : "a job"}.
          </Text>
        ) : (
          <Stack>
            <Table aria-label="Audit trail" verticalSpacing={8} horizontalSpacing="xs">
              <Table.Thead>
                <Table.Tr>
                  <Table.Th visibleFrom="sm">When</Table.Th>
                  <Table.Th visibleFrom="sm">Who</Table.Th>
                  <Table.Th>What</Table.Th>
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {records.map((record) => (
                  <Row key={record.id} record={record} named={job === undefined} />
                ))}
              </Table.Tbody>
            </Table>
            <More query={query} />
          </Stack>
        )
      }
    </Loaded>
  )
}

export default function Audit() {
  const [typed, setTyped] = useState("")
  const [job] = useDebouncedValue(typed.trim(), 250)
  const filter = (
    <TextInput
      type="search"
      aria-label="Only this job"
      placeholder="Only this job (its whole name)"
      leftSection={<Search />}
      w={260}
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
    />
  )
  return (
    <Page
      title="Audit trail"
      description="What operators did, here or from the command line. They share one token, so each name is their own word."
      actions={filter}
    >
      <Paper withBorder p="md">
        <Trail job={job || undefined} />
      </Paper>
    </Page>
  )
}

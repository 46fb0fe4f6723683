import { Box, Paper, Stack, Table, Text } from "@mantine/core"
import * as Effect from "effect/Effect"
import { Search } from "lucide-react"
import type { AuditRecord } from "../../../src/services/cron/api/Views.ts"
import { Outdated } from "../shell/Figures.tsx"
import { Page } from "../shell/Page.tsx"
import { Loaded, More } from "../shell/States.tsx"
import { Time, withLocalTimes } from "../shell/Time.tsx"
import { inWords } from "../shell/words.ts"
import { cron } from "./api.ts"
import { JobLink } from "./job.tsx"
import { useLivePages } from "./live.ts"
import { FilterInput, useView } from "./view.tsx"

const Row = ({ record: { at, operator, action, job, detail }, named }: { record: AuditRecord; named: boolean }) => (
  <Table.Tr>
    <Table.Td visibleFrom="sm" w={180}>
      <Time at={at} exact />
    </Table.Td>
    <Table.Td visibleFrom="sm" w={200} data-wraps>
      {operator}
    </Table.Td>
    <Table.Td style={{ overflowWrap: "anywhere" }}>
      {inWords(action)} {named && (job === "" || job.endsWith("*") ? job : <JobLink id={job} />)}
      <Text size="xs" c="dimmed">
        {withLocalTimes(detail)}
      </Text>
      <Box hiddenFrom="sm" fz="xs">
        {operator}, <Time at={at} exact />
      </Box>
    </Table.Td>
  </Table.Tr>
)

/** Of one job, or of all. An inset one is on a page that says by itself when it is out of date. */
export const Trail = ({ job, isInset }: { job: string | undefined; isInset?: boolean }) => {
  const query = useLivePages(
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
            {!isInset && <Outdated query={query} />}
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
  const view = useView()
  const job = view.get("job").trim()
  const filter = (
    <FilterInput
      aria-label="Only this job"
      placeholder="Only this job (its whole name)"
      leftSection={<Search />}
      w={260}
      value={view.get("job")}
      onChange={(job) => view.set({ job })}
    />
  )
  return (
    <Page
      title="Audit trail"
      description="What operators did, here or from the command line. A name marked “operator token” is only that person's own word."
      actions={filter}
    >
      <Paper withBorder p="md">
        <Trail job={job || undefined} />
      </Paper>
    </Page>
  )
}

import { Box, Button, Code, Group, Pagination, Paper, Stack, Table, Text, Title } from "@mantine/core"
import { keepPreviousData } from "@tanstack/react-query"
import { CalendarClock, Search } from "lucide-react"
import { useEffect } from "react"
import { Link, useLocation } from "react-router"
import { stopsInWords } from "../../../../src/lib/cron/views/Stops.ts"
import type { Attention, Overview as Data } from "../../../../src/services/cron/api/Views.ts"
import { Figure, Figures, Notice, Outdated, ToneMark } from "../../shell/Figures.tsx"
import { Page } from "../../shell/Page.tsx"
import { Empty, Loaded } from "../../shell/States.tsx"
import { Time, withLocalTimes } from "../../shell/Time.tsx"
import { cron } from "../api.ts"
import { JobLink, schedulerName, StatusBadge } from "../job.tsx"
import { useLive } from "../live.ts"
import { WindowNotice } from "../WindowNotice.tsx"
import { FilterInput, useView } from "../view.tsx"
import { lastList } from "./lastList.ts"
import { Outages } from "./Outages.tsx"
import { attentionWords } from "./attention.ts"
import { Strip } from "./Slots.tsx"

type Job = Data["jobs"][number]

const pageSize = 50
/** The Worker pages this far by number. */
const mostPaged = 20_000
const stripLength = 15

const Totals = ({ counts, lastTickAt }: Data) => (
  <Figures>
    <Figure label="Need attention" note={`of ${counts.jobs.toLocaleString()} ${counts.jobs === 1 ? "job" : "jobs"}`}>
      {counts.attention.toLocaleString()}
    </Figure>
    <Figure label="Running now">{counts.running.toLocaleString()}</Figure>
    <Figure
      label="Owned by Pawl"
      note={`${counts.vercel.toLocaleString()} by other schedulers${counts.runtime > 0 ? `; ${counts.runtime.toLocaleString()} made at run time` : ""}`}
    >
      {counts.cloudflare.toLocaleString()}
    </Figure>
    <Figure label="Last tick">{lastTickAt === null ? "None yet" : <Time at={lastTickAt} />}</Figure>
  </Figures>
)

const Troubled = ({ job, attention }: { job: Job; attention: Attention }) => {
  const [headline, verb, screen] = attentionWords[attention.kind]
  return (
    <Paper component="li" withBorder p="md">
      <Group gap="md">
        <Group flex="1 1 20rem" gap="sm" wrap="nowrap" align="flex-start" miw={0}>
          <ToneMark tone={attention.severity} />
          <Box miw={0}>
            <JobLink id={job.id} /> · {headline}
            <Text size="sm" c="dimmed" style={{ overflowWrap: "anywhere" }}>
              {withLocalTimes(attention.message)}{" "}
              {attention.kind !== "stopped" && job.stops.length > 0 && `${stopsInWords(job.stops)} `}
              {attention.since !== null && (
                <>
                  Began <Time at={attention.since} />.
                </>
              )}
            </Text>
          </Box>
        </Group>
        <Strip slots={job.recent} length={stripLength} />
        <Button
          component={Link}
          to={`/${screen}/${job.id}`}
          size="xs"
          miw={112}
          variant={attention.severity === "critical" ? "filled" : "default"}
          aria-label={`${verb}: ${job.id}`}
        >
          {verb}
        </Button>
      </Group>
    </Paper>
  )
}

const Quiet = ({ jobs }: { jobs: ReadonlyArray<Job> }) => (
  <Paper withBorder>
    <Table aria-label="Jobs">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Job</Table.Th>
          <Table.Th visibleFrom="sm">Recent slots</Table.Th>
          <Table.Th visibleFrom="xs">Next</Table.Th>
          <Table.Th visibleFrom="sm">Owner</Table.Th>
          <Table.Th>Status</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {jobs.map((job) => (
          <Table.Tr key={job.id}>
            <Table.Td>
              <JobLink id={job.id} />
              <Text size="xs" c="dimmed">
                {withLocalTimes(job.scheduleInWords)}
              </Text>
              {job.stops.length > 0 && (
                <Text size="xs" data-wraps>
                  {stopsInWords(job.stops)}
                </Text>
              )}
            </Table.Td>
            <Table.Td visibleFrom="sm">
              <Strip slots={job.recent} length={stripLength} />
            </Table.Td>
            <Table.Td visibleFrom="xs">{job.nextSlot !== null && <Time at={job.nextSlot} />}</Table.Td>
            <Table.Td visibleFrom="sm">{schedulerName(job.owner, job)}</Table.Td>
            <Table.Td>
              <StatusBadge status={job.status} />
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  </Paper>
)

const Lists = ({ jobs, counts }: Data) => {
  const quiet = jobs.filter(({ attention }) => attention === null)
  if (counts.jobs === 0) {
    return (
      <Empty
        icon={CalendarClock}
        title="No jobs yet"
        description="List them in jobs.jsonc and deploy, put them at run time, or start from:"
      >
        <Code>pawl cron import vercel.json</Code>
      </Empty>
    )
  }
  if (counts.matching === 0) return <Empty icon={Search} title="No job has that in its name or path" />
  return (
    <>
      {quiet.length < jobs.length && (
        <Stack gap="sm">
          <Title order={2}>Needs attention</Title>
          <Stack component="ul" aria-label="Needs attention" gap="xs" m={0} p={0} style={{ listStyle: "none" }}>
            {jobs.map((job) => job.attention && <Troubled key={job.id} job={job} attention={job.attention} />)}
          </Stack>
        </Stack>
      )}
      {quiet.length > 0 && (
        <Stack gap="sm">
          <Title order={2}>{counts.attention === 0 ? "No job needs attention" : "Other jobs"}</Title>
          <Quiet jobs={quiet} />
        </Stack>
      )}
    </>
  )
}

/** The Worker sorts, searches and pages, so the screen holds 50 jobs however many there are. */
export default function Overview() {
  const view = useView()
  const q = view.get("q")
  const page = Math.min(Math.max(1, Math.floor(Number(view.get("page"))) || 1), mostPaged / pageSize)
  const { search: address } = useLocation()
  useEffect(() => void (lastList.search = address), [address])
  const query = useLive(
    ["overview", q, page],
    cron.jobs.overview({ query: { q, offset: (page - 1) * pageSize, limit: pageSize } }),
    { placeholderData: keepPreviousData },
  )
  const search = (
    <FilterInput
      aria-label="Find a job"
      placeholder="Find a job by name or path"
      leftSection={<Search />}
      w={260}
      value={q}
      onChange={(q) => view.set({ q, page: "" })}
    />
  )
  return (
    <Page title="Jobs" actions={search}>
      <Outdated query={query} />
      <Loaded query={query}>
        {(data) => (
          <>
            {data.problems.map((problem) => (
              <Notice key={problem} tone="critical" title={withLocalTimes(problem)} />
            ))}
            <Outages {...data} />
            {data.windows.map((window) => window.from <= data.now && <WindowNotice key={window.id} window={window} />)}
            <Totals {...data} />
            <Lists {...data} />
            <Pagination
              total={Math.ceil(Math.min(data.counts.matching, mostPaged) / pageSize)}
              value={page}
              onChange={(page) => view.set({ page: String(page) }, { replace: false })}
              withControls={false}
              hideWithOnePage
            />
            {data.counts.matching > mostPaged && (
              <Text size="sm" c="dimmed">
                These pages hold the first {mostPaged.toLocaleString()} of {data.counts.matching.toLocaleString()}.
                Search for the others.
              </Text>
            )}
            {data.advice.length > 0 && (
              <Notice tone="notice" title="Still to set up">
                {data.advice.map((line) => (
                  <div key={line}>{line}</div>
                ))}
              </Notice>
            )}
          </>
        )}
      </Loaded>
    </Page>
  )
}

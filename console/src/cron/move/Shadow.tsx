import { Group, Pagination, Paper, Table, Text } from "@mantine/core"
import { ArrowLeftRight } from "lucide-react"
import type { ShadowJob } from "../../../../src/services/cron/api/Views.ts"
import { Figure, Figures, Notice, Outdated, ToneMark } from "../../shell/Figures.tsx"
import { Page } from "../../shell/Page.tsx"
import { Empty, Loaded } from "../../shell/States.tsx"
import { cron } from "../api.ts"
import { JobLink } from "../job.tsx"
import { useLive } from "../live.ts"
import { useView } from "../view.tsx"
import { verdicts } from "./verdicts.ts"
import { withLocalTimes } from "../../shell/Time.tsx"

const pageSize = 50
const ranks = Object.keys(verdicts)

const Row = ({ job, verdict, message, arrived, expected }: ShadowJob) => (
  <Table.Tr>
    <Table.Td w="30%">
      <JobLink id={job} under="handover" />
    </Table.Td>
    <Table.Td>
      <Group gap="xs" wrap="nowrap" align="flex-start">
        <ToneMark tone={verdicts[verdict].tone} />
        <div>
          {verdicts[verdict].label}
          <Text size="xs" c="dimmed">
            {withLocalTimes(message)}
          </Text>
        </div>
      </Group>
    </Table.Td>
    <Table.Td visibleFrom="sm" ta="right">
      {expected > 0 && `${arrived} of ${expected}`}
    </Table.Td>
  </Table.Tr>
)

const Comparison = ({ jobs }: { jobs: ReadonlyArray<ShadowJob> }) => {
  const view = useView()
  const page = Number(view.get("page")) || 1
  const count = (...some: Array<ShadowJob["verdict"]>) =>
    jobs.filter(({ verdict }) => some.includes(verdict)).length.toLocaleString()
  const sorted = jobs.toSorted((a, b) => ranks.indexOf(a.verdict) - ranks.indexOf(b.verdict))
  return (
    <>
      <Figures>
        <Figure label="Need a look">{count("drift", "silent", "gaps")}</Figure>
        <Figure label="Match">{count("match")}</Figure>
        <Figure label="Not due yet">{count("waiting")}</Figure>
        <Figure label="Handed over">{count("handed-over")}</Figure>
      </Figures>
      <Paper withBorder>
        <Table aria-label="Shadow comparison">
          <Table.Thead>
            <Table.Tr>
              <Table.Th>Job</Table.Th>
              <Table.Th>Its calls against the jobs file</Table.Th>
              <Table.Th visibleFrom="sm" ta="right">
                Slots called
              </Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {sorted.slice((page - 1) * pageSize, page * pageSize).map((job) => (
              <Row key={job.job} {...job} />
            ))}
          </Table.Tbody>
        </Table>
      </Paper>
      <Pagination
        total={Math.ceil(jobs.length / pageSize)}
        value={page}
        onChange={(page) => view.set({ page: String(page) }, { replace: false })}
        withControls={false}
        hideWithOnePage
      />
    </>
  )
}

export default function Shadow() {
  // It reads a hundred runs of every job, so it is refreshed less often than the other screens.
  const query = useLive(["shadow"], cron.handover.shadow({ query: {} }), { refetchInterval: 60_000 })
  return (
    <Page
      title="Handover"
      description="Both schedulers ask one gate, so a job moves either way without a deploy. Open a job to check it, hand it over or roll it back."
    >
      <Outdated query={query} />
      <Loaded query={query}>
        {({ jobs, strays }) => (
          <>
            {strays.map((stray) => (
              <Notice key={stray} tone="critical" title={stray} />
            ))}
            {jobs.length > 0 ? (
              <Comparison jobs={jobs} />
            ) : (
              <Empty
                icon={ArrowLeftRight}
                title="Nothing to hand over"
                description="Only jobs of a fenced app can be shared with Vercel."
              />
            )}
          </>
        )}
      </Loaded>
    </Page>
  )
}

import { Anchor, Badge, Button, Group, SimpleGrid, Table, Text } from "@mantine/core"
import * as Match from "effect/Match"
import { Search } from "lucide-react"
import { Link } from "react-router"
import { counted } from "../../../../../src/lib/platform/Counted.ts"
import type { HealthReport } from "../../../../../src/services/platform/Health.ts"
import type { Reason } from "../../../../../src/services/platform/Reason.ts"
import type { Run } from "../../../../../src/services/platform/Runs.ts"
import { RebuildSearchIndex } from "../../../../../src/services/site/publish/Workflows.ts"
import { Notice, Outdated, ToneMark } from "../../../shell/Figures.tsx"
import { Page, Section } from "../../../shell/Page.tsx"
import { useAction, useRead } from "../../../shell/requests.ts"
import { Loaded } from "../../../shell/States.tsx"
import { Time, withLocalTimes } from "../../../shell/Time.tsx"
import { inWords } from "../../../shell/words.ts"
import { site } from "../../api.ts"
import { FollowedRun, resultOf, useFollowing } from "../FollowedRun.tsx"
import { refreshMs, Runs, RunTable } from "./Runs.tsx"
import { nameOfWorkflow } from "./workflows.ts"

/** Worst first. */
const tones = { failing: "critical", warning: "warning", ok: "good" } as const
const ranks = Object.keys(tones)

const nameOfCheck = (name: string): string =>
  name.startsWith("nightly ") ? `Nightly ${nameOfWorkflow(name.slice("nightly ".length)).toLowerCase()}` : inWords(name)

const Verdict = ({ checks, lock }: HealthReport) => {
  const count = (wanted: string) => checks.filter(({ status }) => status === wanted).length
  const [failing, warnings] = [count("failing"), count("warning")]
  const title =
    failing > 0
      ? `${counted(failing, "check is", "checks are")} failing`
      : warnings > 0
        ? `Working, with ${counted(warnings, "warning")}`
        : "Every check passes"
  return (
    <Notice tone={failing > 0 ? "critical" : warnings > 0 ? "warning" : "good"} title={title}>
      {lock && (
        <>
          Other bulk work waits for this run:{" "}
          <Anchor component={Link} to={`/health/runs/${lock.runId}`} inherit underline="always">
            {nameOfWorkflow(lock.workflow)}
          </Anchor>
        </>
      )}
    </Notice>
  )
}

const screenFor = Match.type<Reason>().pipe(
  Match.tag("RunInTrouble", "LeftClosed", ({ runId }) => ({ to: `/health/runs/${runId}`, label: "See the run" })),
  Match.tag("NoOutsideCopy", "RestoreUnfinished", () => ({ to: "/backups", label: "Go to Backups" })),
  Match.tag("Untrusted", "NotGranted", "SettingUnset", "EventsFailed", () => ({
    to: "/plugins",
    label: "Go to Plugins",
  })),
  Match.orElse(() => undefined),
)

const WhereToGo = ({ reason }: { reason: Reason | undefined }) => {
  const screen = reason && screenFor(reason)
  return (
    screen && (
      <Anchor component={Link} to={screen.to} inherit underline="always">
        {screen.label}
      </Anchor>
    )
  )
}

const Checks = ({ checks }: HealthReport) => (
  <Section title="Checks">
    <SimpleGrid component="ul" cols={{ base: 1, sm: 2 }} verticalSpacing="sm" spacing="xl" m={0} p={0}>
      {checks
        .toSorted((a, b) => ranks.indexOf(a.status) - ranks.indexOf(b.status))
        .map(({ name, status, detail, reasons }) => (
          <Group component="li" key={name} gap="xs" wrap="nowrap" align="flex-start">
            <ToneMark tone={tones[status]} />
            <div>
              {nameOfCheck(name)}
              <Text size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
                {reasons?.[0]?._tag !== "RunInTrouble" && withLocalTimes(detail)} <WhereToGo reason={reasons?.[0]} />
              </Text>
            </div>
          </Group>
        ))}
    </SimpleGrid>
  </Section>
)

const Loops = ({ loops }: HealthReport) => (
  <Section title="Nightly loops" description="One that is missing or dead is started again within ten minutes.">
    <Table aria-label="Nightly loops" verticalSpacing={8} horizontalSpacing="xs">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Loop</Table.Th>
          <Table.Th>Last success</Table.Th>
          <Table.Th visibleFrom="xs">Next</Table.Th>
          <Table.Th>State</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {loops.map(({ workflow, alive, lastSuccessAt, nextWakeAt }) => (
          <Table.Tr key={workflow}>
            <Table.Td>{nameOfWorkflow(workflow)}</Table.Td>
            <Table.Td>{lastSuccessAt ? <Time at={lastSuccessAt} /> : "None yet"}</Table.Td>
            <Table.Td visibleFrom="xs">{nextWakeAt && <Time at={nextWakeAt} />}</Table.Td>
            <Table.Td>
              <Badge color={alive ? "green" : "red"} miw="max-content">
                {alive ? "Alive" : "Not running"}
              </Badge>
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  </Section>
)

const Troubled = ({ failedRuns, stuckRuns, overdueRuns }: HealthReport) =>
  Object.entries({ "Failed runs": failedRuns, "Stuck runs": stuckRuns, "Overdue runs": overdueRuns })
    .filter(([, runs]) => runs.length > 0)
    .map(([title, runs]) => (
      <Section key={title} title={title}>
        <RunTable label={title} runs={runs} />
      </Section>
    ))

const outcomeOf = (run: Run) => {
  const result = resultOf(RebuildSearchIndex.result, run)
  return result && <Notice tone="good" title={`Search is rebuilt from ${counted(result.indexed, "document")}`} />
}

export default function Health() {
  const query = useRead(["health"], site.health.report(), { refetchInterval: refreshMs })
  const rebuild = useAction(() => site.publishing.rebuildSearch(), { onSuccess: useFollowing().follow })
  const action = (
    <Button variant="default" leftSection={<Search />} loading={rebuild.isPending} onClick={() => rebuild.mutate()}>
      Rebuild search
    </Button>
  )
  return (
    <Page title="Health" description="An outside monitor can read the same verdict at /api/health." actions={action}>
      <Outdated query={query} />
      <FollowedRun title={() => "Search rebuild"}>{outcomeOf}</FollowedRun>
      <Loaded query={query}>
        {(report) => (
          <>
            <Verdict {...report} />
            <Troubled {...report} />
            <Checks {...report} />
            <Loops {...report} />
          </>
        )}
      </Loaded>
      <Runs />
    </Page>
  )
}

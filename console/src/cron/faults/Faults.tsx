import { Box, Button, Checkbox, NativeSelect, Paper, SimpleGrid, Table, Text } from "@mantine/core"
import { CircleCheck, History } from "lucide-react"
import { type ReactNode, useState } from "react"
import { type Fault, maxFaultsPerRequest } from "../../../../src/services/cron/api/FaultsApi.ts"
import { FaultOutcome } from "../../../../src/services/cron/Run.ts"
import { Outdated } from "../../shell/Figures.tsx"
import { Page } from "../../shell/Page.tsx"
import { Empty, Loaded, More } from "../../shell/States.tsx"
import { formatTime, localZone, toLocalInput, withLocalTimes } from "../../shell/Time.tsx"
import { cron, hasRole } from "../api.ts"
import { JobLink, useApps } from "../job.tsx"
import { OutcomeLabel, outcomes, SlotTime } from "../jobs/Slots.tsx"
import { useLivePages } from "../live.ts"
import { FilterInput, useView } from "../view.tsx"
import { openBackfill, openResolve } from "./actions.tsx"
import { filterOf } from "./filter.ts"

const keyOf = ({ job, slot }: Fault): string => `${slot} ${job}`

const isActionable = ({ canBackfill, operation }: Fault): boolean => canBackfill || operation !== null

const stateOf = ({ operation, queued, canBackfill }: Fault): string =>
  operation ? "Waits to be resolved" : queued ? "Queued" : canBackfill ? "Can be backfilled" : "Cannot be run again"

const Filters = () => {
  const { get, set } = useView()
  const filter = filterOf(get)
  const select = (key: string, all: string, options: ReadonlyArray<{ value: string; label: string } | string>) => (
    <NativeSelect
      label={key === "app" ? "App" : "Outcome"}
      data={[{ value: "", label: all }, ...options]}
      value={get(key)}
      onChange={({ target }) => set({ [key]: target.value })}
    />
  )
  // The inputs have no seconds, so the range takes in the whole of its last minute.
  const time = (key: "from" | "to", label: string, extraMs: number) => (
    <FilterInput
      type="datetime-local"
      max="9999-12-31T23:59"
      label={label}
      value={filter[key] === undefined ? "" : toLocalInput(filter[key])}
      onChange={(text) => set({ [key]: Date.parse(text) >= 0 ? String(Date.parse(text) + extraMs) : "" })}
    />
  )
  return (
    <SimpleGrid cols={{ base: 2, md: 5 }} spacing="xs">
      {select(
        "outcome",
        "Any",
        FaultOutcome.literals.map((value) => ({ value, label: outcomes[value].label })),
      )}
      {select("app", "Any", useApps())}
      {time("from", "From", 0)}
      {time("to", "To", 59_999)}
      <FilterInput label="Name starts with" value={get("prefix")} onChange={(prefix) => set({ prefix })} />
    </SimpleGrid>
  )
}

const Row = ({ fault, tick }: { fault: Fault; tick: ReactNode }) => (
  <Table.Tr>
    {tick}
    <Table.Td data-wraps>
      <JobLink id={fault.job} />
      <Text size="xs" c="dimmed">
        {withLocalTimes(fault.cause ?? "")}
      </Text>
      <Box hiddenFrom="sm" fz="xs">
        <SlotTime at={fault.slot} />
      </Box>
    </Table.Td>
    <Table.Td visibleFrom="sm">
      <SlotTime at={fault.slot} />
      {fault.firstSlot !== null && (
        <Text size="xs" c="dimmed">
          And all since {formatTime(fault.firstSlot)}
        </Text>
      )}
    </Table.Td>
    <Table.Td>
      <OutcomeLabel outcome={fault.outcome} />
      <Text size="xs" c="dimmed">
        {stateOf(fault)}
      </Text>
    </Table.Td>
  </Table.Tr>
)

interface ListProps {
  readonly faults: ReadonlyArray<Fault>
  readonly ticked: ReadonlySet<string>
  readonly setTicked: (keys: ReadonlySet<string>) => void
}

const List = ({ faults, ticked, setTicked }: ListProps) => {
  const all = faults.filter(isActionable).map(keyOf)
  const box = (label: string, keys: ReadonlyArray<string>) => {
    const isTicked = keys.length > 0 && keys.every((key) => ticked.has(key))
    const toggle = () => setTicked(isTicked ? ticked.difference(new Set(keys)) : ticked.union(new Set(keys)))
    return (
      hasRole("operator") && (
        <Table.Td w={1}>
          <Checkbox aria-label={label} checked={isTicked} disabled={keys.length === 0} onChange={toggle} />
        </Table.Td>
      )
    )
  }
  return (
    <Paper withBorder>
      <Table aria-label="Faults" verticalSpacing={8} horizontalSpacing="sm">
        <Table.Thead>
          <Table.Tr>
            {box("Choose all that are shown", all)}
            <Table.Th>Job</Table.Th>
            <Table.Th visibleFrom="sm">Slot</Table.Th>
            <Table.Th>Outcome</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {faults.map((fault) => (
            <Row
              key={keyOf(fault)}
              fault={fault}
              tick={box(`Choose ${fault.job} at ${formatTime(fault.slot)}`, isActionable(fault) ? [keyOf(fault)] : [])}
            />
          ))}
        </Table.Tbody>
      </Table>
    </Paper>
  )
}

export default function Faults() {
  const filter = filterOf(useView().get)
  const query = useLivePages(
    ["faults", filter],
    (page) => cron.faults.list({ query: { ...filter, ...page, limit: 50 } }),
    ({ faults }) => faults,
  )
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set())
  const faults = query.data ?? []
  const chosen = faults.filter((fault) => isActionable(fault) && ticked.has(keyOf(fault))).slice(0, maxFaultsPerRequest)
  const unresolved = chosen.filter(({ operation }) => operation !== null)
  const slots = chosen.flatMap(({ canBackfill, job, slot, firstSlot }) => (canBackfill ? { job, slot, firstSlot } : []))
  // It ends at the newest slot on screen, so that it takes none that is lost while the dialog is open.
  const shown = { ...filter, to: faults[0]?.slot }
  const actions = hasRole("operator") && (
    <>
      {unresolved.length > 0 && (
        <Button variant="default" onClick={() => openResolve(unresolved)}>
          Resolve {unresolved.length} chosen
        </Button>
      )}
      <Button
        leftSection={<History />}
        disabled={(chosen.length > 0 ? slots : faults).length === 0}
        onClick={() => openBackfill(chosen.length > 0 ? { slots } : { filter: shown })}
      >
        {chosen.length > 0 ? `Backfill ${slots.length} chosen` : "Backfill these"}
      </Button>
    </>
  )
  return (
    <Page
      title="Faults"
      description={`The missed, failed and unknown slots of every job, newest first. Times are in ${localZone}.`}
      actions={actions}
    >
      <Filters />
      <Outdated query={query} />
      <Loaded query={query}>
        {(faults) =>
          faults.length > 0 ? (
            <List faults={faults} ticked={ticked} setTicked={setTicked} />
          ) : (
            <Empty icon={CircleCheck} title={query.hasNextPage ? "None among the newest faults" : "No such slots"} />
          )
        }
      </Loaded>
      <More query={query} />
    </Page>
  )
}

import { Badge, Button, NativeSelect, Paper, Radio, SimpleGrid, Stack, Table, Text, TextInput } from "@mantine/core"
import { Plus, Wrench } from "lucide-react"
import { hourMs } from "../../../src/lib/platform/Durations.ts"
import type { MaintenanceWindow } from "../../../src/services/cron/Holds.ts"
import { confirm } from "../shell/confirm.tsx"
import { DialogForm, inDialog, openDialog } from "../shell/Dialog.tsx"
import { Outdated } from "../shell/Figures.tsx"
import { useValues } from "../shell/Form.tsx"
import { Page } from "../shell/Page.tsx"
import { useAction } from "../shell/requests.ts"
import { Empty, Loaded } from "../shell/States.tsx"
import { formatTime, localZone, toLocalInput, useNow } from "../shell/Time.tsx"
import { cron, hasRole, keyed, useKey } from "./api.ts"
import { useApps } from "./job.tsx"
import { useLive } from "./live.ts"
import { scopeOf } from "./WindowNotice.tsx"

const catchUps = { none: "They stay skipped", latest: "The latest is run", all: "All are run, oldest first" }

// No app's name can be either of these.
const [oneJob, everyJob] = ["", "*"]

const Plan = () => {
  const apps = useApps()
  const [key] = useKey()
  const { values, set, text } = useValues({
    app: oneJob,
    job: "",
    from: "",
    until: toLocalInput(Date.now() + hourMs),
    catchUp: "none" as MaintenanceWindow["catchUp"],
    note: "",
  })
  const { app, job, from, until, catchUp, note } = values
  const open = useAction(
    () =>
      keyed(key).windows.open({
        payload: {
          ...(app === oneJob ? { job: job.trim() } : app !== everyJob && { app }),
          ...(from && { from: Date.parse(from) }),
          ...(note.trim() && { note: note.trim() }),
          until: Date.parse(until),
          catchUp,
        },
      }),
    inDialog,
  )
  const scopes = [
    { value: oneJob, label: "One job" },
    ...apps.map((name) => ({ value: name, label: `The app ${name}` })),
    { value: everyJob, label: "Every job" },
  ]
  const time = { type: "datetime-local", max: "9999-12-31T23:59" }
  return (
    <DialogForm label={from ? "Plan the window" : "Open it now"} action={open}>
      <Text size="sm">
        No scheduler starts these jobs meanwhile. A run under way goes on. Times are in {localZone}.
      </Text>
      <NativeSelect label="For" data={scopes} data-autofocus {...text("app")} />
      {app === oneJob && <TextInput label="The job's name" required {...text("job", open.error)} />}
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput {...time} label="From, if not now" {...text("from", open.error)} />
        <TextInput {...time} label="Until" required {...text("until", open.error)} />
      </SimpleGrid>
      <Radio.Group label="The skipped slots, when it ends" value={catchUp} onChange={(catchUp) => set({ catchUp })}>
        <Stack gap={6} mt={4}>
          {Object.entries(catchUps).map(([value, label]) => (
            <Radio key={value} value={value} label={label} />
          ))}
        </Stack>
      </Radio.Group>
      <TextInput label="Why" maxLength={200} {...text("note")} />
    </DialogForm>
  )
}

const Row = ({ window }: { window: MaintenanceWindow }) => {
  const { id, from, until, catchUp, by, note } = window
  // The clock is up to ten seconds behind.
  const isOpen = from <= useNow() + 10_000
  const end = () =>
    confirm({
      title: `${isOpen ? "End" : "Call off"} the maintenance of ${scopeOf(window)}?`,
      consequence: `The jobs run ${isOpen ? "again from their next slot" : "as usual"}. A job that somebody stopped stays stopped.`,
      label: isOpen ? "End the window" : "Call it off",
      harmless: true,
      action: keyed(id).windows.end({ params: { id } }),
    })
  return (
    <Table.Tr>
      <Table.Td data-wraps>
        <Badge color={isOpen ? "yellow" : "gray"} mr="xs">
          {isOpen ? "Open" : "Planned"}
        </Badge>
        {scopeOf(window)}, from {formatTime(from)} until {formatTime(until)}
        <Text size="xs" c="dimmed">
          {by}
          {note && `: ${note}`}. Skipped slots: {catchUps[catchUp].toLowerCase()}.
        </Text>
      </Table.Td>
      <Table.Td ta="right">
        {hasRole("operator") && (
          <Button variant="default" size="xs" onClick={end}>
            {isOpen ? "End now" : "Call off"}
          </Button>
        )}
      </Table.Td>
    </Table.Tr>
  )
}

export default function Maintenance() {
  const query = useLive(["windows"], cron.windows.list())
  const plan = hasRole("operator") && (
    <Button leftSection={<Plus />} onClick={() => openDialog("A maintenance window", <Plan />, "lg")}>
      New window
    </Button>
  )
  return (
    <Page title="Maintenance" description="A window holds jobs back for a time, and ends by itself." actions={plan}>
      <Outdated query={query} />
      <Loaded query={query}>
        {({ windows }) =>
          windows.length === 0 ? (
            <Empty icon={Wrench} title="No window is open or planned" />
          ) : (
            <Paper withBorder>
              <Table aria-label="Windows">
                <Table.Tbody>
                  {windows.map((window) => (
                    <Row key={window.id} window={window} />
                  ))}
                </Table.Tbody>
              </Table>
            </Paper>
          )
        }
      </Loaded>
    </Page>
  )
}

import {
  Alert,
  Anchor,
  Button,
  Checkbox,
  Code,
  Group,
  NativeSelect,
  SimpleGrid,
  Stack,
  Table,
  Text,
  TextInput,
} from "@mantine/core"
import * as Schema from "effect/Schema"
import { useEffect, useEffectEvent, useState } from "react"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { type FieldType, fieldTypes } from "../../../../src/lib/site/fields/FieldTypes.ts"
import { wasRefused } from "../../../../src/services/platform/Runs.ts"
import { MigrationReport, type MigrationRequest } from "../../../../src/services/site/migrate/MigrateField.ts"
import type { Field } from "../../../../src/services/site/model/Collection.ts"
import { closeDialog } from "../../shell/Dialog.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { RunSteps } from "../../shell/RunSteps.tsx"
import { Failure, Loaded } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { useRun } from "../LiveRun.tsx"
import { typeChoices } from "./fieldTypes.ts"

const decodeReport = Schema.decodeUnknownSync(Schema.toCodecJson(MigrationReport))

const Value = ({ children }: { children: string }) => <Code style={{ overflowWrap: "anywhere" }}>{children}</Code>

const Findings = ({ report }: { report: MigrationReport }) => {
  const { documents, converted, cleared, unconvertible, problems, examples, options } = report
  const verdict =
    unconvertible > 0
      ? `${counted(unconvertible, "value")} cannot be converted`
      : cleared > 0
        ? `${counted(cleared, "value")} would be dropped`
        : "Every value converts"
  return (
    <>
      <Alert color={unconvertible > 0 ? "red" : cleared > 0 ? "yellow" : "pine"} title={verdict}>
        The dry run read {counted(documents, "document")} and could convert {counted(converted, "value")}. Nothing has
        changed yet.
        {unconvertible > 0 &&
          " Edit the values below and publish those that are live, or say above how to treat them, and try again."}
        {options.length > 0 && ` The choices would be: ${options.join(", ")}.`}
      </Alert>
      {problems.length > 0 && (
        <Table aria-label="Problems" verticalSpacing={6} horizontalSpacing={6}>
          <Table.Tbody>
            {problems.map(({ document, title, edition, value, reason }) => (
              <Table.Tr key={document + edition}>
                <Table.Td w="35%">
                  <Anchor href={`#/documents/${document}`} target="_blank" size="sm">
                    {title || "Untitled"} ({edition})
                  </Anchor>
                </Table.Td>
                <Table.Td>
                  <Value>{value}</Value> {reason}
                </Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
      {examples.length > 0 && (
        <Table
          aria-label="Examples"
          layout="fixed"
          verticalSpacing={6}
          horizontalSpacing={6}
          data={{
            head: ["Now", "Afterwards"],
            body: examples.map(({ before, after }) =>
              [before, after].map((text, at) => <Value key={at}>{text}</Value>),
            ),
          }}
        />
      )}
    </>
  )
}

const unsaid = { value: "", label: "Only where it is clear" }

/** What a person can say about values that could be read in more than one way. */
const Readings = ({
  from,
  request,
  set,
}: {
  from: FieldType
  request: MigrationRequest
  set: (changes: object) => void
}) => {
  const input = (name: "decimalMark" | "dateOrder" | "separator" | "timeZone") => ({
    value: request[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) => set({ [name]: target.value }),
  })
  return (
    <>
      {request.to === "number" && (
        <NativeSelect
          label="Read 1,500 as"
          data={[unsaid, { value: "point", label: "Fifteen hundred" }, { value: "comma", label: "One and a half" }]}
          {...input("decimalMark")}
        />
      )}
      {request.to === "dateTime" && (
        <>
          <NativeSelect
            label="Read 03/04 as"
            data={[unsaid, { value: "day-first", label: "3 April" }, { value: "month-first", label: "March 4" }]}
            {...input("dateOrder")}
          />
          <NativeSelect
            label="Times are in"
            data={[{ value: "", label: "The site's time zone" }, ...Intl.supportedValuesOf("timeZone")]}
            {...input("timeZone")}
          />
        </>
      )}
      {[from, request.to].includes("textList") && (
        <TextInput label="Between items stands" maxLength={10} {...input("separator")} />
      )}
    </>
  )
}

const Migration = ({ collection, field, targets }: Props & { targets: ReadonlyArray<FieldType> }) => {
  const [request, setRequest] = useState<MigrationRequest>({ to: targets[0] ?? field.type })
  const start = useAction(
    (more: Pick<MigrationRequest, "dryRun" | "seen">) =>
      site.migrations.migrate({ params: { id: collection, field: field.name }, payload: { ...request, ...more } }),
    { inline: true },
  )
  const { data: run, error } = useRun(start.data?.runId)
  const report = run?.status === "complete" && run.skipped === null ? decodeReport(run.result) : undefined
  const busy = start.isPending || (start.isSuccess && !error && run?.status !== "complete" && run?.status !== "failed")
  // A change that stops is followed by a new dry run, for the person to judge again.
  const stopped = run?.status === "failed" && start.variables?.seen !== undefined && !start.isPending && wasRefused(run)
  const [confirmed, setConfirmed] = useState<MigrationReport>()
  const [stoppedBy, setStoppedBy] = useState<string | null>(null)
  const dryRunAgain = useEffectEvent(() =>
    start.mutate({ dryRun: true }, { onSuccess: () => setStoppedBy(run?.error ?? null) }),
  )
  const change = (shown: MigrationReport) => {
    setConfirmed(shown)
    start.mutate({ seen: shown.seen ?? 0 })
  }
  useEffect(() => {
    if (stopped) dryRunAgain()
  }, [stopped])
  // Any change of the request voids the dry run, so that what is carried out is what was shown.
  const set = (changes: object) => {
    start.reset()
    setStoppedBy(null)
    setRequest(
      Object.fromEntries(Object.entries({ ...request, ...changes }).filter(([, value]) => value)) as MigrationRequest,
    )
  }
  if (report && !report.dryRun) {
    return (
      <Stack>
        <Alert title={`“${field.label}” is ${fieldTypes[report.to].label} now`}>
          {counted(report.converted, "value")} converted. History keeps each as it was.
        </Alert>
        <Button onClick={closeDialog}>Done</Button>
      </Stack>
    )
  }
  return (
    <Stack>
      <Stack component="fieldset" m={0} p={0} bd={0} miw={0} {...{ disabled: busy }}>
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <NativeSelect
            label={`From ${fieldTypes[field.type].label} to`}
            data={typeChoices(targets)}
            value={request.to}
            onChange={({ target }) => set({ to: target.value })}
          />
          <Readings from={field.type} {...{ request, set }} />
        </SimpleGrid>
        {field.type === "html" && (
          <Checkbox
            label="Let HTML lose the formatting that the new type cannot hold"
            checked={!!request.stripMarkup}
            onChange={({ target }) => set({ stripMarkup: target.checked })}
          />
        )}
        <Checkbox
          label="Drop the values that do not convert. History keeps them."
          checked={!!request.clear}
          onChange={({ target }) => set({ clear: target.checked })}
        />
      </Stack>
      {stoppedBy && report && (
        <Alert color="yellow" title="The type was not changed">
          {report.seen === confirmed?.seen ? stoppedBy : "The site was changed after your dry run. Here is a new one."}
        </Alert>
      )}
      {report ? <Findings report={report} /> : run && <RunSteps run={run} />}
      <Failure error={start.error ?? error} />
      <Group justify="flex-end" gap="xs">
        <Button
          variant={report ? "default" : "filled"}
          loading={busy}
          onClick={() => {
            setStoppedBy(null)
            start.mutate({ dryRun: true })
          }}
        >
          {report ? "Try again" : "Start a dry run"}
        </Button>
        {report && (
          <Button
            color={report.cleared > 0 ? "red" : "pine"}
            disabled={report.unconvertible > 0}
            onClick={() => change(report)}
          >
            Change the type
          </Button>
        )}
      </Group>
    </Stack>
  )
}

interface Props {
  readonly collection: string
  readonly field: Field
}

/** The change is offered only after a dry run of the same request has found nothing in its way. */
export const ChangeType = ({ collection, field }: Props) => (
  <Loaded
    query={useRead(["targets", field.id], site.migrations.targets({ params: { id: collection, field: field.name } }), {
      staleTime: "static",
    })}
  >
    {({ targets }) =>
      targets.length === 0 ? (
        <Text size="sm">{fieldTypes[field.type].label} converts to no other type.</Text>
      ) : (
        <Migration {...{ collection, field, targets }} />
      )
    }
  </Loaded>
)

import { Anchor, Button, Group, SimpleGrid, Stack, Table, TextInput } from "@mantine/core"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import { summaryOfMove } from "../../../../src/lib/site/MoveSummary.ts"
import { hasEnded } from "../../../../src/services/platform/Runs.ts"
import type { CollectionDetail } from "../../../../src/services/site/api/CollectionsApi.ts"
import { type Move, MoveReport } from "../../../../src/services/site/migrate/AddressMove.ts"
import { closeDialog } from "../../shell/Dialog.tsx"
import { Notice } from "../../shell/Figures.tsx"
import { Form, useValues } from "../../shell/Form.tsx"
import { useAction } from "../../shell/requests.ts"
import { RunSteps } from "../../shell/RunSteps.tsx"
import { Failure } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { useRun } from "../LiveRun.tsx"
import { resultOf } from "../operations/FollowedRun.tsx"

const Moves = ({ label, moves }: { label: string; moves: ReadonlyArray<Move> }) =>
  moves.length > 0 && (
    <Table
      aria-label={label}
      layout="fixed"
      verticalSpacing={6}
      horizontalSpacing={6}
      style={{ overflowWrap: "anywhere" }}
      data={{
        head: ["Now", "Afterwards"],
        body: moves.map(({ document, from, to }) => [
          <Anchor key={document} href={`#/documents/${document}`} target="_blank" inherit>
            {from}
          </Anchor>,
          to,
        ]),
      }}
    />
  )

const Preview = ({ report }: { report: MoveReport }) =>
  report.blocked > 0 ? (
    <>
      <Notice tone="critical" title={`The new address of ${counted(report.blocked, "document")} is taken`}>
        Give them other slugs and publish them, or choose other addresses.
      </Notice>
      <Moves label="Taken addresses" moves={report.obstacles} />
    </>
  ) : (
    <>
      <Notice tone="notice" title="Nothing has changed yet">
        {summaryOfMove(report).join(" ")}
      </Notice>
      <Moves label="Examples" moves={report.examples.slice(0, 5)} />
    </>
  )

/** The move is offered only after a preview of the same addresses has found nothing in its way. */
export const MoveAddresses = ({ collection }: { collection: CollectionDetail }) => {
  const { values, text } = useValues({ urlPattern: collection.urlPattern, listingPath: collection.listingPath ?? "" })
  const start = useAction(
    (dryRun: boolean) =>
      site.collections.move({
        params: { id: collection.id },
        payload: { urlPattern: values.urlPattern.trim(), listingPath: values.listingPath.trim() || null, dryRun },
      }),
    { inline: true },
  )
  const { data: run, error } = useRun(start.data?.runId)
  const report = run && resultOf(MoveReport, run)
  const busy = start.isPending || (start.isSuccess && !error && !(run && hasEnded(run.status)))
  if (report && !report.dryRun) {
    return (
      <Stack>
        <Notice tone="good" title="The addresses are changed">
          Old ones redirect, and time travel can undo this.
        </Notice>
        <Button onClick={closeDialog}>Done</Button>
      </Stack>
    )
  }
  return (
    <Form onSubmit={() => start.mutate(true)}>
      <SimpleGrid cols={{ base: 1, xs: 2 }} onInput={() => start.reset()}>
        <TextInput
          label="Address of each document"
          description="With {slug}, and perhaps {year}, {month} and {day}."
          required
          readOnly={busy}
          data-autofocus
          {...text("urlPattern", start.error)}
        />
        <TextInput
          label="Address of the listing"
          description="Left empty, it has none."
          readOnly={busy}
          {...text("listingPath", start.error)}
        />
      </SimpleGrid>
      {report ? <Preview report={report} /> : run && <RunSteps run={run} />}
      <Failure error={start.error ?? error} />
      <Group justify="flex-end" gap="xs">
        <Button type="submit" variant={report ? "default" : "filled"} loading={busy}>
          {report ? "Preview again" : "Preview"}
        </Button>
        {report && (
          <Button disabled={report.blocked > 0} onClick={() => start.mutate(false)}>
            Move
          </Button>
        )}
      </Group>
    </Form>
  )
}

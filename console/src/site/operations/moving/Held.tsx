import { Anchor, Button, Group, Paper, Stack, Text, Title } from "@mantine/core"
import { useState } from "react"
import { Link } from "react-router"
import { counted } from "../../../../../src/lib/platform/Counted.ts"
import { type HeldGroup, HeldReport } from "../../../../../src/services/site/Imports.ts"
import { confirm } from "../../../shell/confirm.tsx"
import { Notice } from "../../../shell/Figures.tsx"
import { RunSteps } from "../../../shell/RunSteps.tsx"
import { Loaded } from "../../../shell/States.tsx"
import { site } from "../../api.ts"
import { useRun } from "../../LiveRun.tsx"
import { FailureActions, resultOf } from "../FollowedRun.tsx"
import { UndoButton } from "../timeTravel/TimeTravel.tsx"
import { Skips, useReport } from "./Skips.tsx"

const shownAtFirst = 5

const Outcome = ({ runId, result }: { runId: string; result: HeldReport }) => {
  const { published, scheduled, already, skipped, reportPages } = result
  const sentences = [
    `Published ${counted(published, "document")}.`,
    scheduled > 0 && `Scheduled ${scheduled.toLocaleString()}.`,
    already > 0 && `Already published or scheduled: ${already.toLocaleString()}.`,
  ]
  return (
    <>
      <Notice
        tone={skipped > 0 ? "warning" : "good"}
        title={sentences.filter(Boolean).join(" ")}
        actions={published + scheduled > 0 && <UndoButton runId={runId} label="Undo publishing" />}
      />
      <Loaded query={useReport(runId, reportPages)}>
        {(report) => <Skips title="Not published" skipped={report.skipped} />}
      </Loaded>
    </>
  )
}

const Publishing = ({ runId }: { runId: string }) => (
  <Loaded query={useRun(runId)}>
    {(run) => {
      const result = resultOf(HeldReport, run)
      if (result) return <Outcome runId={runId} result={result} />
      return (
        <>
          <RunSteps run={run} />
          <FailureActions run={run} />
        </>
      )
    }}
  </Loaded>
)

const OneGroup = ({ importRun, held: { group, reason, documents } }: { importRun: string; held: HeldGroup }) => {
  const [shown, setShown] = useState(shownAtFirst)
  const [runId, setRunId] = useState<string>()
  const label = `Publish ${counted(documents.length, "document")}`
  const ask = () =>
    confirm({
      title: `${label}?`,
      consequence: `${reason} Anyone will be able to read all of the text. A document that has been changed or trashed since the import is left as it is.`,
      label: "Publish",
      harmless: true,
      action: site.imports.publishHeld({ params: { runId: importRun, group } }),
      onSuccess: (accepted) => setRunId(accepted.runId),
    })
  return (
    <Paper p="md" withBorder role="group" aria-label={reason}>
      <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
        <Group justify="space-between" align="flex-start">
          <Text size="sm" fw={550} flex="1 1 16rem">
            {reason}
          </Text>
          {runId === undefined && (
            <Button variant="default" size="xs" onClick={ask}>
              {label}
            </Button>
          )}
        </Group>
        <Stack gap={2} align="flex-start">
          {documents.slice(0, shown).map(({ id, title, url }) => (
            <Anchor key={id} component={Link} to={`/documents/${id}`} size="sm">
              {title || url}
            </Anchor>
          ))}
          {documents.length > shown && (
            <Anchor component="button" size="sm" c="dimmed" onClick={() => setShown(shown + 200)}>
              {(documents.length - shown).toLocaleString()} more
            </Anchor>
          )}
        </Stack>
        {runId !== undefined && <Publishing runId={runId} />}
      </Stack>
    </Paper>
  )
}

export const Held = ({ importRun, groups }: { importRun: string; groups: ReadonlyArray<HeldGroup> }) =>
  groups.length > 0 && (
    <Stack gap="xs">
      <Title order={3}>Held as drafts</Title>
      <Text size="sm" c="dimmed">
        The old site may not have shown these to everyone. Look at each group, and publish it if it may be public.
      </Text>
      {groups.map((held) => (
        <OneGroup key={held.group} importRun={importRun} held={held} />
      ))}
    </Stack>
  )

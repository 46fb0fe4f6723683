import { Badge, Box, Group, Loader, Progress, Stack, Text } from "@mantine/core"
import { CircleCheck, CircleX, Clock } from "lucide-react"
import { counted } from "../../../src/lib/platform/Counted.ts"
import type { Run, RunStatus, RunStep } from "../../../src/services/platform/Runs.ts"
import { Failure } from "./States.tsx"
import { formatDuration, withLocalTimes } from "./Time.tsx"
import { inWords } from "./words.ts"

const colors = { queued: "gray", running: "blue", waiting: "yellow", complete: "green", failed: "red" }

export const RunBadge = ({ status }: { status: RunStatus }) => <Badge color={colors[status]}>{inWords(status)}</Badge>

const marks = {
  running: <Loader size={16} role="img" aria-label="Running" />,
  waiting: <Clock role="img" aria-label="Waiting" color="var(--mantine-color-yellow-text)" />,
  complete: <CircleCheck role="img" aria-label="Complete" color="var(--mantine-color-pine-text)" />,
  failed: <CircleX role="img" aria-label="Failed" color="var(--mantine-color-red-text)" />,
}

const measureOf = ({ progress, startedAt, finishedAt }: RunStep): string => {
  if (progress === null) return finishedAt ? formatDuration(Date.parse(finishedAt) - Date.parse(startedAt)) : ""
  const total = progress.total === undefined ? "" : ` of ${progress.total.toLocaleString()}`
  return `${progress.done.toLocaleString()}${total} ${progress.unit ?? ""}`
}

const Step = ({ step }: { step: RunStep }) => (
  <li>
    <Group gap="xs" wrap="nowrap">
      {marks[step.status]}
      <Text size="sm" flex={1} fw={step.status === "running" ? 550 : undefined}>
        {inWords(step.name)}
      </Text>
      <Text size="xs" c="dimmed">
        {measureOf(step)}
      </Text>
    </Group>
    <Box pl={26}>
      {step.status === "running" && step.progress?.total ? (
        <Progress mt={6} size="sm" aria-label={step.name} value={(100 * step.progress.done) / step.progress.total} />
      ) : null}
      {step.error !== null && (
        <Text size="xs" c={step.status === "complete" ? "dimmed" : "red"} style={{ overflowWrap: "anywhere" }}>
          {step.failures > 0 && `${counted(step.failures, "failed attempt")}: `}
          {withLocalTimes(step.error)}
        </Text>
      )}
    </Box>
  </li>
)

/** A run's steps so far, with the one that is running, its progress, and how the run ended. */
export const RunSteps = ({ run }: { run: Run }) => (
  <Stack gap="xs">
    <Stack component="ol" aria-label="Steps" gap={8} m={0} p={0} style={{ listStyle: "none" }}>
      {run.steps.map((step, index) => (
        <Step key={index} step={step} />
      ))}
    </Stack>
    {run.status === "queued" && <Group gap="xs">{marks.running} Starting…</Group>}
    {run.skipped !== null && (
      <Text size="sm" c="dimmed">
        Nothing was done: {withLocalTimes(run.skipped)}
      </Text>
    )}
    <Failure error={run.status === "failed" && run.error} />
  </Stack>
)

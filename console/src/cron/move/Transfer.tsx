/** A handover or a rollback, step by step. The Worker keeps its progress, so anyone can pick it up from any browser. */
import { Button, Code, Group, Stack, Text } from "@mantine/core"
import * as Schema from "effect/Schema"
import { CircleCheck, CircleDashed, CircleX, Clock, Download } from "lucide-react"
import { CutoverReceipt, type JobSummary, type TransferProgress } from "../../../../src/services/cron/api/Views.ts"
import { Notice } from "../../shell/Figures.tsx"
import { useAction } from "../../shell/requests.ts"
import { saveFile } from "../../shell/saveFile.ts"
import { Loaded } from "../../shell/States.tsx"
import { actingOn, cron, hasRole } from "../api.ts"
import { useLive } from "../live.ts"
import { withLocalTimes } from "../../shell/Time.tsx"

const marks = {
  done: <CircleCheck role="img" aria-label="Done" color="var(--mantine-color-green-text)" />,
  waiting: <Clock role="img" aria-label="Waiting" color="var(--mantine-color-yellow-text)" />,
  blocked: <CircleX role="img" aria-label="Blocked" color="var(--mantine-color-red-text)" />,
  pending: <CircleDashed role="img" aria-label="Not yet" color="var(--mantine-color-dimmed)" />,
}

export const Steps = ({ steps }: Pick<TransferProgress, "steps">) => (
  <Stack component="ol" aria-label="Steps" gap="xs" m={0} p={0}>
    {steps.map(({ name, status, detail }) => (
      <Group component="li" key={name} gap="xs" wrap="nowrap" align="flex-start">
        <Group h={20}>{marks[status]}</Group>
        <div>
          <Text size="sm">{name}</Text>
          <Text size="xs" c={status === "blocked" ? "red" : "dimmed"} style={{ overflowWrap: "anywhere" }}>
            {withLocalTimes(detail)}
          </Text>
        </div>
      </Group>
    ))}
  </Stack>
)

const Ending = ({ phase, message, vercelEdit, receipt }: TransferProgress) => {
  const save = receipt && phase === "done" && (
    <Button
      variant="default"
      size="xs"
      leftSection={<Download />}
      onClick={() => {
        const text = JSON.stringify(Schema.encodeSync(CutoverReceipt)(receipt), null, 2)
        saveFile(`${receipt.job}-to-${receipt.to}.json`, new Blob([text]))
      }}
    >
      Receipt
    </Button>
  )
  if (vercelEdit === null) return null
  const [before, entry, after] = vercelEdit.text.split(/(\{.*\})/)
  return (
    <Notice
      tone={phase === "done" ? "good" : "notice"}
      title={phase === "done" ? message : "Over to you"}
      actions={save}
    >
      {before}
      <Code>{entry}</Code>
      {after}
    </Notice>
  )
}

type Way = "handover" | "rollback"

/** Looking changes nothing. Before a handover has begun it would probe the route, so it waits for `isBegun`. */
export const useTransfer = (job: string, way: Way, isBegun = true) =>
  useLive(["transfer", job, way], cron.handover[way]({ params: { job }, query: { dryRun: true } }), {
    enabled: isBegun,
    refetchInterval: ({ state }) => state.data?.phase !== "done" && 2000,
  })

/** The one call that sends the route a real slot again waits for a click. */
export const Transfer = ({ job, way }: { job: JobSummary; way: Way }) => {
  const query = useTransfer(job.id, way)
  const finish = useAction(() => actingOn(job).handover.handover({ params: { job: job.id }, query: {} }))
  return (
    <Loaded query={query}>
      {(progress) => (
        <>
          <Steps steps={progress.steps} />
          {way === "handover" && progress.phase === "awaiting-first-run" && progress.receipt?.firstRun && (
            <Group gap="sm">
              <Button disabled={!hasRole("operator")} loading={finish.isPending} onClick={() => finish.mutate()}>
                Finish the handover
              </Button>
              <Text size="sm" c="dimmed">
                Pawl sends that slot again, and expects the gate to refuse it.
              </Text>
            </Group>
          )}
          {finish.data && progress.phase !== "done" && <Notice tone="warning" title={finish.data.message} />}
          <Ending {...progress} />
        </>
      )}
    </Loaded>
  )
}

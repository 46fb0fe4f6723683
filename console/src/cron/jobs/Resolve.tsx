/** What an alert's link opens on, while the gate holds a run that failed or never reported. */
import { ActionIcon, Button, Checkbox, Code, CopyButton, Group, Radio, Stack, Text, Textarea } from "@mantine/core"
import { Check, Copy } from "lucide-react"
import { useEffect, useState } from "react"
import { stopsInWords } from "../../../../src/lib/cron/views/Stops.ts"
import type { JobDetail } from "../../../../src/services/cron/api/Views.ts"
import { Facts, Notice } from "../../shell/Figures.tsx"
import { Form, useValues } from "../../shell/Form.tsx"
import { Section } from "../../shell/Page.tsx"
import { useAction } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { formatDuration, formatTime, Time } from "../../shell/Time.tsx"
import { actingOn, hasRole } from "../api.ts"
import { schedulerName } from "../job.tsx"
import { Step } from "../Step.tsx"
import { Output } from "./Output.tsx"

interface Props {
  readonly job: JobDetail
  readonly operation: NonNullable<JobDetail["operation"]>
}

const useMsUntil = (deadline: number): number => {
  const [now, setNow] = useState(Date.now)
  const leftMs = Math.max(0, Math.ceil((deadline - now) / 1000) * 1000)
  useEffect(() => {
    const timer = leftMs > 0 ? setInterval(() => setNow(Date.now()), 250) : undefined
    return () => clearInterval(timer)
  }, [leftMs])
  return leftMs
}

const Copyable = ({ text, label }: { text: string; label: string }) => (
  <Group gap={4} wrap="nowrap">
    <Code>{text}</Code>
    <CopyButton value={text}>
      {({ copied, copy }) => (
        <ActionIcon size="sm" onClick={copy} aria-label={copied ? "Copied" : `Copy ${label}`}>
          {copied ? <Check /> : <Copy />}
        </ActionIcon>
      )}
    </CopyButton>
  </Group>
)

const Evidence = ({ job, operation: { id, run } }: Props) => (
  <Facts
    facts={{
      Cause: run.cause,
      Output: run.output && <Output text={run.output} />,
      Report: run.report,
      Slot: <Time at={run.slot} exact />,
      Request: `${job.method} ${job.path}${run.scheduler ? `, sent by ${schedulerName(run.scheduler, job)}` : ""}`,
      Started: run.startedAt && <Copyable text={new Date(run.startedAt).toISOString()} label="the start time" />,
      Operation: <Copyable text={id} label="the operation id" />,
      Deployment: run.deployment,
    }}
  />
)

const Finding = ({ job, operation, isChecked }: Props & { isChecked: boolean }) => {
  const { values, set, text } = useValues({ found: "unsure", note: "", resume: true, chosenAt: "" })
  const { found, note } = values
  // A tick that was made before somebody stopped the job is no decision about their stop.
  const isStopped = job.gateStopped || job.stops.length > 0
  const resume = values.chosenAt === job.revision ? values.resume : values.resume && !isStopped
  const leftMs = useMsUntil(operation.drainDeadline)
  const resolve = useAction(
    () =>
      actingOn(job).jobs.resolve({
        params: { job: job.id },
        payload: { id: operation.id, note, resume, ...((found === "ok" || found === "failed") && { outcome: found }) },
      }),
    { inline: true, done: resume ? "Resolved. The job runs again from its next slot." : "Resolved, and left stopped." },
  )
  const lacking =
    leftMs > 0
      ? `The handler may still be at work, so this is possible in ${formatDuration(leftMs)}.`
      : isChecked
        ? note.trim() === "" && "Write what you found first."
        : "Tick each check first."
  return (
    <Form onSubmit={() => resolve.mutate()}>
      <Radio.Group label="How did the run end?" value={found} onChange={(found) => set({ found })}>
        <Group gap="lg" mt={4}>
          <Radio value="ok" label="It did all of its work" />
          <Radio value="failed" label="It did not finish" />
          <Radio value="unsure" label="I cannot tell" />
        </Group>
      </Radio.Group>
      <Textarea
        label="What you found"
        description="Kept with the run and in the audit trail, under your name."
        maxLength={1000}
        maw="42rem"
        required
        {...text("note")}
      />
      <Checkbox
        label="Resume the job"
        description={isStopped && stopsInWords(job.stops)}
        checked={resume}
        onChange={() => set({ resume: !resume, chosenAt: job.revision })}
      />
      <Failure error={resolve.error} />
      <Group gap="sm">
        <Button type="submit" disabled={Boolean(lacking)} loading={resolve.isPending}>
          Resolve this run
        </Button>
        <Text size="sm" c="dimmed">
          {lacking || "This slot will not run again."}
        </Text>
      </Group>
    </Form>
  )
}

export const Resolve = ({ job, operation }: Props) => {
  const [meaning, ...checks] = operation.checklist
  const [ticked, setTicked] = useState<Array<string>>([])
  const isChecked = checks.every((check) => ticked.includes(check))
  return (
    <Section title={operation.state === "failed" ? "Resolve a failed run" : "Resolve an unknown run"}>
      <Notice tone={job.idempotent ? "warning" : "critical"} title={meaning}>
        {job.idempotent
          ? `The job is safe to repeat, so it frees itself at ${formatTime(operation.drainDeadline)}. You need do nothing.`
          : "Running it again could do that work twice, so the job skips every slot until a person has looked."}
      </Notice>
      <Stack gap="xl" mt="xs">
        <Step number={1} title="What Pawl knows">
          <Evidence job={job} operation={operation} />
        </Step>
        <Step number={2} title="What to check" done={isChecked}>
          <Checkbox.Group aria-label="Checks" value={ticked} onChange={setTicked}>
            <Stack gap="xs" maw="42rem" style={{ overflowWrap: "anywhere" }}>
              {checks.map((check) => (
                <Checkbox key={check} value={check} label={check} />
              ))}
            </Stack>
          </Checkbox.Group>
        </Step>
        <Step number={3} title="Record it">
          {hasRole("operator") ? (
            <Finding job={job} operation={operation} isChecked={isChecked} />
          ) : (
            <Text size="sm">This takes an operator.</Text>
          )}
        </Step>
      </Stack>
    </Section>
  )
}

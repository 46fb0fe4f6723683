import { Anchor, Button, Code, Group, SimpleGrid, Stack, Text } from "@mantine/core"
import { CalendarClock } from "lucide-react"
import { Link } from "react-router"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import type { JobDetail } from "../../../../src/services/cron/api/Views.ts"
import { confirm } from "../../shell/confirm.tsx"
import { Facts, Figure, Figures, Notice, Outdated } from "../../shell/Figures.tsx"
import { Page, Section } from "../../shell/Page.tsx"
import { Empty, Loaded } from "../../shell/States.tsx"
import { formatTime, localZone, Time, withLocalTimes } from "../../shell/Time.tsx"
import { inWords } from "../../shell/words.ts"
import { actingOn, hasRole } from "../api.ts"
import { Trail } from "../Audit.tsx"
import { schedulerName, statuses, useJob } from "../job.tsx"
import { WindowNotice } from "../WindowNotice.tsx"
import { attentionWords } from "./attention.ts"
import { Chart } from "./Chart.tsx"
import { Controls, whyNotSendable } from "./Controls.tsx"
import { lastList } from "./lastList.ts"
import { Resolve } from "./Resolve.tsx"
import { Runs } from "./Runs.tsx"
import { Legend, SlotTime, Strip } from "./Slots.tsx"

type Props = { readonly job: JobDetail }

const stripLength = 50

const Trouble = ({ job }: Props) => {
  const { operation, attention } = job
  if (operation && operation.state !== "running") return <Resolve key={operation.id} job={job} operation={operation} />
  if (attention === null || (attention.kind === "stopped" && job.stops.length > 0)) return null
  const [headline, verb, screen] = attentionWords[attention.kind]
  const next = attention.kind !== "stopped" && (
    <Button component={Link} to={`/handover/${job.id}`} variant="default" size="xs">
      {screen === "handover" ? verb : "Run the doctor"}
    </Button>
  )
  return (
    <Notice tone={attention.severity} title={headline} actions={next}>
      {withLocalTimes(attention.message)} {attention.since !== null && `Since ${formatTime(attention.since)}.`}
    </Notice>
  )
}

const Stops = ({ job: { stops } }: Props) =>
  stops.map(({ by, at, note }) => (
    <Notice key={`${by} ${at}`} tone="warning" title={`Stopped by ${by} on ${formatTime(at)}`}>
      {note}
    </Notice>
  ))

const Queue = ({ job: { id, queued, revision } }: Props) => {
  if (queued.length === 0) return null
  const kinds = Map.groupBy(queued, ({ trigger, retryAt }) =>
    retryAt === null ? trigger : `retry at ${formatTime(retryAt)}`,
  )
  const drop = () =>
    confirm({
      title: "Drop what is queued?",
      consequence: `${counted(queued.length, "queued run")} will not be sent. A run under way goes on, and so does the schedule.`,
      label: "Drop the queue",
      action: actingOn({ revision }).jobs.cancel({ params: { job: id } }),
    })
  const action = hasRole("operator") && (
    <Button variant="default" size="xs" onClick={drop}>
      Drop
    </Button>
  )
  return (
    <Notice tone="notice" title={`${counted(queued.length, "run")} queued`} actions={action}>
      {Array.from(kinds, ([kind, { length }]) => `${length} ${kind}`).join(", ")}
    </Notice>
  )
}

const Status = ({ job }: Props) => (
  <Figures>
    <Figure
      label="Status"
      note={
        (job.status === "running" ? undefined : whyNotSendable(job)) ??
        (job.failures > 0 ? `${counted(job.failures, "fault")} in a row` : statuses[job.status].meaning)
      }
    >
      {statuses[job.status].label}
    </Figure>
    <Figure label="Next slot" note={job.nextSlot !== null && formatTime(job.nextSlot)}>
      {job.nextSlot === null ? "None" : <Time at={job.nextSlot} />}
    </Figure>
    <Figure label="Last success" note={job.lastOkAt !== null && formatTime(job.lastOkAt)}>
      {job.lastOkAt === null ? "None yet" : <Time at={job.lastOkAt} />}
    </Figure>
    <Figure
      label="Owner"
      note={
        <Anchor component={Link} to={`/handover/${job.id}`} inherit>
          {job.fenced && job.source === "file" ? "Doctor, handover, rollback" : "Doctor"}
        </Anchor>
      }
    >
      {schedulerName(job.owner, job)}
    </Figure>
  </Figures>
)

const Recent = ({ job: { runs } }: Props) => {
  const slots = runs.slice(0, stripLength)
  return (
    <Section title="Recent slots" actions={<Legend slots={slots} />}>
      <Strip slots={slots} length={stripLength} wide />
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl" mt="xs">
        <Chart
          title="Lateness"
          meaning="The time from a slot to its scheduled start."
          runs={runs.filter(({ trigger }) => trigger === "schedule")}
          measure="latenessMs"
        />
        <Chart title="Duration" meaning="The time from a run's start to its end." runs={runs} measure="durationMs" />
      </SimpleGrid>
    </Section>
  )
}

const Definition = ({ job }: Props) => (
  <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl">
    <Section title="Next slots" description={`In ${localZone}.`}>
      {job.nextSlots.length === 0 && (
        <Text size="sm" c="dimmed">
          None.{" "}
          {job.clearedAt !== null && `The job is cleared on ${formatTime(job.clearedAt)}, and its id is then free.`}
        </Text>
      )}
      <Stack component="ol" gap={8} m={0} p={0}>
        {job.nextSlots.map((slot) => (
          <Group component="li" key={slot} justify="space-between">
            <SlotTime at={slot} />
            <Text span size="sm" c="dimmed">
              <Time at={slot} />
            </Text>
          </Group>
        ))}
      </Stack>
    </Section>
    <Section title="Definition" description={job.source === "file" ? "From the jobs file." : "Made at run time."}>
      <Facts
        facts={{
          Request: <Code>{`${job.method} ${job.path}`}</Code>,
          App: `${job.app}, ${job.fenced ? "fenced" : "no fence"}, mode ${job.mode}`,
          Headers: Object.keys(job.headers).join(", "),
          Body: job.body !== undefined && (
            <Code block mah={160} tabIndex={0} style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
              {typeof job.body === "string" ? job.body : JSON.stringify(job.body, null, 2)}
            </Code>
          ),
          Jitter: job.jitterSeconds > 0 && `Sent ${job.jitterSeconds} s after each slot`,
          Timeout: `${job.timeoutSeconds} s`,
          "Safe to repeat": job.idempotent
            ? `Yes, with ${counted(job.retries, "retry", "retries")}`
            : job.retries > 0
              ? `No; ${counted(job.retries, "retry", "retries")} of a call that never ran`
              : "No",
          "Catch-up": inWords(job.catchUp),
          "Alerts go to": job.alerts.join(", ") || "Nobody",
        }}
      />
    </Section>
  </SimpleGrid>
)

export default function Job() {
  const { id, query } = useJob()
  const about = query.data && (
    <>
      {withLocalTimes(query.data.scheduleInWords)} {query.data.schedule && <Code>{query.data.schedule}</Code>}
      {query.data.description && <div data-wraps>{query.data.description}</div>}
    </>
  )
  return (
    <Page
      title={id}
      back={{ to: `/jobs${lastList.search}`, label: "Jobs" }}
      description={about}
      actions={query.data && hasRole("operator") && <Controls job={query.data} />}
    >
      <Outdated query={query} />
      <Loaded query={query}>
        {(job) => (
          <>
            <Stops job={job} />
            {job.window && <WindowNotice window={job.window} />}
            <Trouble job={job} />
            <Queue job={job} />
            <Status job={job} />
            {job.runs.length === 0 ? (
              <Empty
                icon={CalendarClock}
                title="No slots yet"
                description={job.nextSlot === null ? "It is due now." : `The first is at ${formatTime(job.nextSlot)}.`}
              />
            ) : (
              <>
                <Recent job={job} />
                <Runs key={id} job={job} />
              </>
            )}
            <Definition job={job} />
            <Section title="What operators did">
              <Trail job={id} isInset />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  )
}

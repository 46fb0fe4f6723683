import { Button, Checkbox, Group, Stack } from "@mantine/core"
import { Stethoscope, Undo2 } from "lucide-react"
import { useState } from "react"
import { Link } from "react-router"
import type { JobDetail, TransferProgress } from "../../../../src/services/cron/api/Views.ts"
import { confirm } from "../../shell/confirm.tsx"
import { Facts, Notice, Outdated } from "../../shell/Figures.tsx"
import { Page, Section } from "../../shell/Page.tsx"
import { useAction } from "../../shell/requests.ts"
import { Failure, Loaded } from "../../shell/States.tsx"
import { formatDuration, formatTime, withLocalTimes } from "../../shell/Time.tsx"
import { actingOn, cron, hasRole, keyed, useKey } from "../api.ts"
import { schedulerName, useJob } from "../job.tsx"
import { useLive } from "../live.ts"
import { Step } from "../Step.tsx"
import { Steps, Transfer, useTransfer } from "./Transfer.tsx"
import { verdicts } from "./verdicts.ts"

type Props = { readonly job: JobDetail }

const Doctor = ({ job }: Props) => {
  const [key, renewKey] = useKey()
  const doctor = useAction(
    (probe: boolean) => keyed(key).handover.doctor({ params: { job: job.id }, query: { probe } }),
    { inline: true, onSuccess: renewKey },
  )
  const { data } = doctor
  const isUntried = data?.cause === "untried"
  return (
    <Step
      number={1}
      title="Check the route"
      description={`The doctor sends ${job.path} a probe. Any route that checks the cron secret answers it without running the job.`}
      done={data?.ok ?? false}
    >
      {data && (
        <Notice tone={data.ok ? "good" : isUntried ? "warning" : "critical"} title={data.message}>
          {isUntried ? "Probe it if it checks the bearer, or may run now." : data.fix}
        </Notice>
      )}
      {data?.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <Failure error={doctor.error} />
      <Group>
        <Button
          variant="default"
          leftSection={<Stethoscope />}
          loading={doctor.isPending}
          disabled={!hasRole("operator")}
          onClick={() => doctor.mutate(false)}
        >
          Run the doctor
        </Button>
        {isUntried && (
          <Button variant="default" onClick={() => doctor.mutate(true)}>
            Probe the route
          </Button>
        )}
      </Group>
    </Step>
  )
}

const Comparison = ({ job }: Props) => {
  const query = useLive(["shadow", job.id], cron.handover.shadow({ query: { job: job.id } }))
  const verdict = query.data?.jobs[0]?.verdict
  return (
    <Step
      number={2}
      title={`Compare with ${job.otherScheduler}`}
      description={`The last hundred slots of the jobs file, against the calls that came from ${job.otherScheduler}.`}
      done={verdict !== undefined && verdicts[verdict].tone === "good"}
    >
      <Loaded query={query}>
        {({ jobs: [shadow] }) =>
          shadow && (
            <>
              <Notice tone={verdicts[shadow.verdict].tone} title={verdicts[shadow.verdict].label}>
                {withLocalTimes(shadow.message)}
              </Notice>
              {shadow.expected > 0 && (
                <Facts
                  facts={{
                    "Slots called": `${shadow.arrived} of ${shadow.expected}`,
                    "Latest by": shadow.maxLatenessMs !== null && formatDuration(Math.max(0, shadow.maxLatenessMs)),
                    "In the jobs file": shadow.schedule,
                    "Sent by Vercel": shadow.vercelSchedules.join(" and "),
                    Missing: shadow.missing.map(formatTime).join("; "),
                  }}
                />
              )}
            </>
          )
        }
      </Loaded>
    </Step>
  )
}

const Begin = ({ job }: Props) => {
  const [notOnVercel, setNotOnVercel] = useState(false)
  const [refusal, setRefusal] = useState<TransferProgress>()
  // A handover that is blocked leaves the revision as it was, and the next try must be able to probe again.
  const [key, renewKey] = useKey()
  const ask = () =>
    confirm({
      title: `Hand ${job.id} over to Pawl?`,
      consequence: `This probes the route. If the checks pass, Pawl owns the job as soon as no run is under way, and the gate refuses ${job.otherScheduler}'s calls. You can roll back at any time.`,
      label: "Hand over",
      harmless: true,
      action: keyed(key, job.revision).handover.handover({ params: { job: job.id }, query: { notOnVercel } }),
      onSuccess: (progress) => (renewKey(), setRefusal(progress)),
    })
  return (
    <>
      {refusal?.phase === "blocked" && (
        <>
          <Notice tone="critical" title="Nothing was changed" />
          <Steps steps={refusal.steps} />
        </>
      )}
      {job.vercelSeenAt === null && (
        <Checkbox
          label={`${job.otherScheduler} does not call this job`}
          checked={notOnVercel}
          onChange={() => setNotOnVercel(!notOnVercel)}
        />
      )}
      <Group>
        <Button onClick={ask} disabled={!hasRole("operator")}>
          Hand over to Pawl
        </Button>
      </Group>
    </>
  )
}

const Move = ({ job }: Props) => {
  const isBegun = job.transferTo === "cloudflare"
  const { data } = useTransfer(job.id, "handover", isBegun)
  return (
    <Step
      number={3}
      title="Hand over"
      description="Pawl takes the job, runs one slot, and proves that the gate refuses that slot a second time."
      done={isBegun && data?.phase === "done"}
    >
      {isBegun ? <Transfer job={job} way="handover" /> : <Begin job={job} />}
    </Step>
  )
}

const Rollback = ({ job }: Props) => {
  if (job.transferTo === "vercel") {
    return (
      <Section title={`Rollback to ${job.otherScheduler}`}>
        <Transfer job={job} way="rollback" />
      </Section>
    )
  }
  if (job.owner === "vercel" && job.transferTo === null) return null
  const ask = () =>
    confirm({
      title: `Give ${job.id} back to ${job.otherScheduler}?`,
      consequence:
        "Pawl stops sending it as soon as no run is under way or due, and drops any queued backfill. If its entry is no longer in vercel.json, nothing runs the job until you restore it and deploy.",
      label: "Roll back",
      action: actingOn(job).handover.rollback({ params: { job: job.id }, query: {} }),
    })
  const isBlocked = job.operation !== null && job.operation.state !== "running"
  const action = isBlocked ? (
    <Button component={Link} to={`/jobs/${job.id}`} variant="default">
      Resolve its run first
    </Button>
  ) : (
    <Button variant="default" leftSection={<Undo2 />} onClick={ask} disabled={!hasRole("operator")}>
      Roll back to {job.otherScheduler}
    </Button>
  )
  return <Section title="Rollback" description="The way back needs no deploy of the Worker." actions={action} />
}

const isShared = ({ fenced, source }: JobDetail): boolean => fenced && source === "file"

const Flow = ({ job }: Props) => (
  <>
    {isShared(job) && job.transferTo === "vercel" && <Rollback job={job} />}
    <Section title={isShared(job) ? "Handover to Pawl" : "Doctor"}>
      <Stack gap="xl">
        <Doctor job={job} />
        {isShared(job) && (
          <>
            <Comparison job={job} />
            <Move job={job} />
          </>
        )}
      </Stack>
    </Section>
    {isShared(job) && job.transferTo !== "vercel" && <Rollback job={job} />}
  </>
)

export default function Handover() {
  const { id, query } = useJob()
  const job = query.data
  const runs = (
    <Button component={Link} to={`/jobs/${id}`} variant="default">
      See its runs
    </Button>
  )
  return (
    <Page
      narrow
      title={id}
      back={{ to: "/handover", label: "Handover" }}
      description={job && `${schedulerName(job.owner, job)} owns this job. ${job.scheduleInWords}.`}
      actions={runs}
    >
      <Outdated query={query} />
      <Loaded query={query}>{(job) => <Flow key={id} job={job} />}</Loaded>
    </Page>
  )
}

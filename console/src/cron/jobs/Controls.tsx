import { Button, Text, TextInput } from "@mantine/core"
import { History, Pause, Play, Trash2, Zap } from "lucide-react"
import { useNavigate } from "react-router"
import type { JobDetail } from "../../../../src/services/cron/api/Views.ts"
import { confirm } from "../../shell/confirm.tsx"
import { DialogForm, inDialog, openDialog } from "../../shell/Dialog.tsx"
import { useValues } from "../../shell/Form.tsx"
import { useAction } from "../../shell/requests.ts"
import { actingOn, hasRole } from "../api.ts"
import { openBackfill } from "./Backfill.tsx"

const Stop = ({ job }: { job: JobDetail }) => {
  const { values, text } = useValues({ note: "" })
  const stop = useAction(
    () =>
      actingOn(job).jobs.stop({
        params: { job: job.id },
        query: { scope: "all", note: values.note.trim() || undefined },
      }),
    { ...inDialog, done: `${job.id} is stopped.` },
  )
  return (
    <DialogForm label="Stop the job" action={stop} harmful>
      <Text size="sm">
        No scheduler starts it until someone resumes it. A run under way goes on. The slots meanwhile are skipped.
      </Text>
      <TextInput
        label="Why"
        description="For whoever finds it stopped."
        maxLength={1000}
        data-autofocus
        {...text("note")}
      />
    </DialogForm>
  )
}

const askToRun = ({ id, method, path, revision }: JobDetail) =>
  confirm({
    title: `Run ${id} now?`,
    consequence: `Pawl sends ${method} ${path} once, outside the schedule, and the job does its real work. Runs never overlap, so a slot that falls due before it ends starts late or is skipped.`,
    label: "Run it",
    harmless: true,
    action: actingOn({ revision }).jobs.run({ params: { job: id } }),
    done: "The run is queued.",
  })

const Delete = ({ job: { id, revision } }: { job: JobDetail }) => {
  const navigate = useNavigate()
  const ask = () =>
    confirm({
      title: `Delete ${id}?`,
      consequence: "No further slot is sent. A run under way goes on. The app that made the job can put it again.",
      label: "Delete the job",
      action: actingOn({ revision }).jobs.delete({ params: { job: id } }),
      done: `${id} is deleted.`,
      onSuccess: () => void navigate("/jobs"),
    })
  return (
    <Button variant="default" leftSection={<Trash2 />} onClick={ask}>
      Delete
    </Button>
  )
}

/** Why Pawl would refuse to send the job just now. */
export const whyNotSendable = (job: JobDetail): string | undefined => {
  if (job.mode !== "active") return "Pawl is not active for this job."
  if (job.owner !== "cloudflare") return `${job.otherScheduler} owns this job.`
  if (job.stopped || job.gateStopped) return "The job is stopped."
  if (job.window) return "The job is in a maintenance window."
  return job.status === "blocked" ? "A run is unresolved." : undefined
}

export const Controls = ({ job }: { job: JobDetail }) => {
  const resume = useAction(() => actingOn(job).jobs.resume({ params: { job: job.id }, query: { scope: "all" } }), {
    done: `${job.id} runs again from its next slot.`,
  })
  const hindrance = whyNotSendable(job)
  const sending = { variant: "default", disabled: hindrance !== undefined, title: hindrance }
  return (
    <>
      {(job.at === null || (job.status === "finished" && !job.runs.some(({ mayHaveRun }) => mayHaveRun))) && (
        <Button {...sending} leftSection={<Zap />} onClick={() => askToRun(job)}>
          Run now
        </Button>
      )}
      <Button {...sending} leftSection={<History />} onClick={() => openBackfill(job)}>
        Backfill
      </Button>
      {job.stopped || job.gateStopped ? (
        <Button leftSection={<Play />} loading={resume.isPending} onClick={() => resume.mutate()}>
          Resume
        </Button>
      ) : (
        <Button
          variant="default"
          leftSection={<Pause />}
          onClick={() => openDialog(`Stop ${job.id}?`, <Stop job={job} />)}
        >
          Stop
        </Button>
      )}
      {job.source === "api" && hasRole("admin") && <Delete job={job} />}
    </>
  )
}

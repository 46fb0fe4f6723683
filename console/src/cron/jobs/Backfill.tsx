import { SimpleGrid, Text, TextInput } from "@mantine/core"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import type { BackfillPlan, JobDetail } from "../../../../src/services/cron/api/Views.ts"
import { closeDialog, DialogForm, openDialog } from "../../shell/Dialog.tsx"
import { Notice } from "../../shell/Figures.tsx"
import { useValues } from "../../shell/Form.tsx"
import { notify, useAction, useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { formatTime, localZone } from "../../shell/Time.tsx"
import { actingOn, cron } from "../api.ts"

const Plan = ({ slots, alreadyRan, unwitnessed, trimmedBefore, more }: BackfillPlan) => (
  <>
    <Notice tone="notice" title={slots.length === 0 ? "Nothing to run" : `${counted(slots.length, "slot")} can be run`}>
      {slots.length > 1 && `They run one at a time, from ${formatTime(slots[0]!)} to ${formatTime(slots.at(-1)!)}. `}
      {slots.length === 1 && `It is that of ${formatTime(slots[0]!)}. `}
      {alreadyRan > 0 && `Left out: ${counted(alreadyRan, "slot")} that ran, may have run or will. `}
      {trimmedBefore !== null && `History before ${formatTime(trimmedBefore)} is gone, so that part is left out. `}
      {more && "The range has more. Backfill again once these have run."}
    </Notice>
    {unwitnessed > 0 && (
      <Notice tone="warning" title={`${counted(unwitnessed, "slot")} fell when Pawl was not watching`}>
        Another scheduler may have run those. If it did, this runs them a second time.
      </Notice>
    )}
  </>
)

const Backfill = ({ job }: { job: JobDetail }) => {
  const { values, text } = useValues({ from: "", to: "" })
  const params = { job: job.id }
  // The inputs have no seconds, so the range takes in the whole of its last minute.
  const [from, to] = [values.from, values.to].map((time, isEnd) =>
    time ? Date.parse(time) + isEnd * 59_999 : undefined,
  )
  // A time that is half typed is in a year far off.
  const isRange = (from ?? 0) >= 0 && (from ?? 0) <= (to ?? Infinity)
  const plan = useRead(
    ["backfill", job.id, from, to],
    cron.jobs.backfill({ params, payload: { from, to, dryRun: true } }),
    { enabled: isRange, gcTime: 0 },
  )
  const start = useAction(() => actingOn(job).jobs.backfill({ params, payload: { from, to } }), {
    inline: true,
    onSuccess: ({ slots }) => {
      closeDialog()
      notify(`Queued ${counted(slots.length, "slot")}.`)
    },
  })
  const count = plan.data?.slots.length ?? 0
  return (
    <DialogForm label={`Run ${counted(count, "slot")}`} action={start} disabled={count === 0}>
      <Text size="sm">
        With no start, this takes the slots of the last day that no scheduler ran. Times are in {localZone}.
      </Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput type="datetime-local" max="9999-12-31T23:59" label="From" data-autofocus {...text("from")} />
        <TextInput
          type="datetime-local"
          max="9999-12-31T23:59"
          label="To"
          error={from !== undefined && to !== undefined && from > to && "This is before the start."}
          {...text("to")}
        />
      </SimpleGrid>
      {isRange && <Loaded query={plan}>{(data) => <Plan {...data} />}</Loaded>}
    </DialogForm>
  )
}

export const openBackfill = (job: JobDetail): void => openDialog(`Backfill ${job.id}`, <Backfill job={job} />, "lg")

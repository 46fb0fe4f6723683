import { SimpleGrid, Text, TextInput } from "@mantine/core"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import type { BackfillPlan, JobDetail } from "../../../../src/services/cron/api/Views.ts"
import { closeDialog, DialogForm, openDialog } from "../../shell/Dialog.tsx"
import { Notice } from "../../shell/Figures.tsx"
import { useValues } from "../../shell/Form.tsx"
import { notify, useAction, useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { formatTime, localZone, toLocalInput } from "../../shell/Time.tsx"
import { actingOn, cron } from "../api.ts"

const dayMs = 86_400_000

const Plan = ({ slots, alreadyRan, unwitnessed, trimmedBefore, more }: BackfillPlan) => (
  <>
    <Notice tone="notice" title={slots.length === 0 ? "Nothing to run" : `${counted(slots.length, "slot")} never ran`}>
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
  const { values, text } = useValues({
    from: toLocalInput(job.runs.findLast(({ mayHaveRun }) => !mayHaveRun)?.slot ?? Date.now() - dayMs),
    to: toLocalInput(Date.now()),
  })
  // The inputs have no seconds, so the range takes in the whole of its last minute.
  const [params, from, to] = [{ job: job.id }, Date.parse(values.from), Date.parse(values.to) + 59_999]
  // A time that is half typed is NaN, or in a year far off.
  const isRange = from >= 0 && from <= to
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
      <Text size="sm">Runs the slots of a range that no handler has seen. Times are in {localZone}.</Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput
          type="datetime-local"
          max="9999-12-31T23:59"
          label="From"
          required
          data-autofocus
          {...text("from")}
        />
        <TextInput
          type="datetime-local"
          max="9999-12-31T23:59"
          label="To"
          required
          error={from > to && "This is before the start."}
          {...text("to")}
        />
      </SimpleGrid>
      {isRange && <Loaded query={plan}>{(data) => <Plan {...data} />}</Loaded>}
    </DialogForm>
  )
}

export const openBackfill = (job: JobDetail): void => openDialog(`Backfill ${job.id}`, <Backfill job={job} />, "lg")

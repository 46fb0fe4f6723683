/** What can be done about many faults at once. One job's refusal holds back no other, and is shown afterwards. */
import { Button, Checkbox, Group, Radio, Stack, Text, Textarea } from "@mantine/core"
import * as Effect from "effect/Effect"
import { useState } from "react"
import { counted } from "../../../../src/lib/platform/Counted.ts"
import type { Backfilled, Fault, FaultFilter } from "../../../../src/services/cron/api/FaultsApi.ts"
import type { Refusal } from "../../../../src/services/cron/api/Views.ts"
import { closeDialog, DialogForm, openDialog } from "../../shell/Dialog.tsx"
import { Notice } from "../../shell/Figures.tsx"
import { useValues } from "../../shell/Form.tsx"
import { notify, useAction, useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { withLocalTimes } from "../../shell/Time.tsx"
import { cron, keyed, useKey } from "../api.ts"

const refusalsShown = 5

const Refused = ({ refused, title }: { refused: ReadonlyArray<Refusal>; title: string }) =>
  refused.length > 0 && (
    <Notice tone="warning" title={`${counted(refused.length, "job")} ${title}`}>
      {refused.slice(0, refusalsShown).map(({ id, message }) => (
        <div key={id}>{withLocalTimes(message.includes(id) ? message : `${id}: ${message}`)}</div>
      ))}
      {refused.length > refusalsShown && `And ${refused.length - refusalsShown} more.`}
    </Notice>
  )

const Result = ({ done, refused }: { done: string; refused: ReadonlyArray<Refusal> }) => (
  <Stack>
    <Text size="sm">{done}</Text>
    <Refused refused={refused} title="refused" />
    <Group justify="flex-end">
      <Button onClick={closeDialog}>Close</Button>
    </Group>
  </Stack>
)

const finish = (done: string, refused: ReadonlyArray<Refusal>): void => {
  closeDialog()
  if (refused.length === 0) notify(done)
  else openDialog("Not all of it was done", <Result done={done} refused={refused} />)
}

type Choice =
  | { readonly slots: ReadonlyArray<Pick<Fault, "job" | "slot" | "firstSlot">> }
  | { readonly filter: FaultFilter }

const backfillAll = Effect.fnUntraced(function* (client: typeof cron, choice: Choice, dryRun: boolean) {
  const total = { slots: 0, leftOut: 0, refused: new Map<string, Refusal>() }
  for (let after: string | null | undefined; after !== null;) {
    const page: Backfilled = yield* client.faults.backfill({ payload: { ...choice, dryRun, ...(after && { after }) } })
    total.slots += page.slots
    total.leftOut += page.leftOut
    for (const refusal of page.refused) total.refused.set(refusal.id, refusal)
    after = page.next
  }
  return { ...total, refused: [...total.refused.values()] }
})

const Backfill = ({ choice }: { choice: Choice }) => {
  const [key] = useKey()
  const plan = useRead(["backfill", key], backfillAll(cron, choice, true), { gcTime: 0, staleTime: "static" })
  const start = useAction(() => backfillAll(keyed(key), choice, false), {
    inline: true,
    onSuccess: ({ slots, refused }) => finish(`Queued ${counted(slots, "slot")}.`, refused),
  })
  const count = plan.data?.slots ?? 0
  return (
    <DialogForm label={`Run ${counted(count, "slot")}`} action={start} disabled={count === 0}>
      <Loaded query={plan}>
        {({ slots, leftOut, refused }) => (
          <>
            <Text size="sm">
              {slots === 0 ? "None can be run." : "Each job runs its slots one at a time, and does its real work."}{" "}
              {leftOut > 0 && `Left out: ${counted(leftOut, "slot")} that may have run, or will.`}
            </Text>
            <Refused refused={refused} title="will be left out" />
          </>
        )}
      </Loaded>
    </DialogForm>
  )
}

export const openBackfill = (choice: Choice): void => openDialog("Backfill these slots?", <Backfill choice={choice} />)

const Resolve = ({ faults }: { faults: ReadonlyArray<Fault> }) => {
  const [key] = useKey()
  const [isChecked, setChecked] = useState(false)
  const { values, set, text } = useValues({ found: "unsure", note: "" })
  const { found, note } = values
  const operations = faults.flatMap(({ job, operation }) => (operation ? { job, id: operation.id } : []))
  const resolve = useAction(
    () =>
      keyed(key).faults.resolve({
        payload: { operations, note, ...((found === "ok" || found === "failed") && { outcome: found }) },
      }),
    { inline: true, onSuccess: ({ count, refused }) => finish(`Resolved ${counted(count, "run")}.`, refused) },
  )
  return (
    <DialogForm label={`Resolve ${counted(operations.length, "run")}`} action={resolve} disabled={!isChecked}>
      <Text size="sm">
        These slots will not run again. Each job goes on from its next slot, unless somebody else has stopped it.
      </Text>
      <Checkbox
        label="Each run has ended, and what it left half done is finished or undone"
        checked={isChecked}
        onChange={() => setChecked(!isChecked)}
      />
      <Radio.Group label="How did they end?" value={found} onChange={(found) => set({ found })}>
        <Stack gap={6} mt={4}>
          <Radio value="ok" label="They did all of their work" />
          <Radio value="failed" label="They did not finish" />
          <Radio value="unsure" label="Keep each as it is recorded" />
        </Stack>
      </Radio.Group>
      <Textarea label="What you found" maxLength={1000} required {...text("note", resolve.error)} />
    </DialogForm>
  )
}

export const openResolve = (faults: ReadonlyArray<Fault>): void =>
  openDialog("Resolve these runs?", <Resolve faults={faults} />)

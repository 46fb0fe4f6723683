import { closeDialog } from "../../shell/Dialog.tsx"
import { Form } from "../../shell/Form.tsx"
import { Failure } from "../../shell/States.tsx"
import { useState } from "react"
import { useAction } from "../../shell/requests.ts"
import { fromLocalInput, localZone, toLocalInput } from "../../shell/Time.tsx"
import * as Effect from "effect/Effect"
import { Button, Group, Text, TextInput } from "@mantine/core"

interface Props {
  readonly label: string
  readonly initial: number | null
  /** What will happen at that time. */
  readonly consequence: string
  readonly done: string
  readonly onDone?: () => void
  readonly schedule: (at: number) => Effect.Effect<unknown, unknown>
}

const tomorrowAtNine = (): number => new Date().setHours(24 + 9, 0)

/** A dialog's form that asks for a time to come, in the browser's zone. */
export const TimeForm = ({ label, initial, consequence, done, onDone = closeDialog, schedule }: Props) => {
  const [typed, setTyped] = useState(() => toLocalInput(initial ?? tomorrowAtNine()))
  const at = fromLocalInput(typed)
  const action = useAction(() => schedule(at), { inline: true, done, onSuccess: onDone })
  const problem =
    (Number.isNaN(at) && "Give a date and a time.") ||
    (toLocalInput(at).slice(4) !== typed.slice(4) && "The clocks go forward over that time.") ||
    (at < Date.now() && "That time has passed.")
  return (
    <Form onSubmit={() => action.mutate()}>
      <TextInput
        type="datetime-local"
        label={label}
        description={`Your time zone, ${localZone.replaceAll("_", " ")}.`}
        value={typed}
        error={problem}
        onChange={(event) => setTyped(event.target.value)}
        data-autofocus
      />
      <Text size="sm">{consequence}</Text>
      <Failure error={action.error} />
      <Group justify="flex-end">
        <Button type="submit" disabled={!!problem} loading={action.isPending}>
          Schedule
        </Button>
      </Group>
    </Form>
  )
}

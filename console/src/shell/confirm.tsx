import { Button, Group, Progress, Stack, Text, TextInput } from "@mantine/core"
import { modals } from "@mantine/modals"
import * as Effect from "effect/Effect"
import { type ReactNode, useState } from "react"
import { Form } from "./Form.tsx"
import { useAction } from "./requests.ts"
import { Failure } from "./States.tsx"

interface Question<A, E> {
  readonly title: string
  /** What will happen, and whether it can be undone. */
  readonly consequence: ReactNode
  /** On the button: the verb, never "OK". */
  readonly label: string
  /** A word to type first, for what cannot be undone and reaches far. */
  readonly typed?: string
  /** It destroys nothing, so its button is not red. */
  readonly harmless?: boolean
  /** Long work is a function, which runs `advance` with each further share of it that is done. */
  readonly action: Effect.Effect<A, E> | ((advance: (share: number) => Effect.Effect<void>) => Effect.Effect<A, E>)
  readonly done?: string
  readonly onSuccess?: (result: A) => unknown
}

const Confirmation = <A, E>({ close, ...question }: Question<A, E> & { close: () => void }) => {
  const [typed, setTyped] = useState("")
  const [progress, setProgress] = useState(0)
  const advance = (share: number) => Effect.sync(() => setProgress((before) => before + share))
  const action = useAction(() => (Effect.isEffect(question.action) ? question.action : question.action(advance)), {
    inline: true,
    done: question.done,
    onSuccess: (result) => {
      close()
      return question.onSuccess?.(result)
    },
  })
  const ready = question.typed === undefined || typed.trim() === question.typed
  return (
    // The dialog can still be clicked while it fades out.
    <Form onSubmit={() => action.isSuccess || action.mutate()}>
      <Text component={Stack} gap="xs" size="sm">
        {question.consequence}
      </Text>
      {question.typed !== undefined && (
        <TextInput
          label={`Type “${question.typed}” to go on`}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          data-autofocus
        />
      )}
      {progress > 0 && <Progress aria-label="Done so far" value={Math.min(100, 100 * progress)} />}
      <Failure error={action.error} />
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={close} data-autofocus>
          Cancel
        </Button>
        <Button type="submit" color={question.harmless ? "pine" : "red"} disabled={!ready} loading={action.isPending}>
          {question.label}
        </Button>
      </Group>
    </Form>
  )
}

/** Says what will happen, and runs the action only if the person agrees. A refusal shows in the dialog. */
export const confirm = <A, E>(question: Question<A, E>): void => {
  const id: string = modals.open({
    title: question.title,
    children: <Confirmation {...question} close={() => modals.close(id)} />,
  })
}

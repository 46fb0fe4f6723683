import { Button, Group } from "@mantine/core"
import { modals } from "@mantine/modals"
import type { ReactNode } from "react"
import { Form } from "./Form.tsx"
import { Failure } from "./States.tsx"

/** Dialogs are rendered outside the screen that opens them, and so get what they need as props. */
export const openDialog = (title: string, children: ReactNode, size: string = "md"): void =>
  void modals.open({ title, children, size })

export const closeDialog = (): void => modals.closeAll()

interface Props {
  readonly label: string
  readonly action: { readonly mutate: () => void; readonly error: unknown; readonly isPending: boolean }
  /** It stops or destroys something, so its button is red. */
  readonly harmful?: boolean
  readonly disabled?: boolean
  /** As in `Failure`. */
  readonly overwrite?: (version: number) => unknown
  readonly children: ReactNode
}

export const DialogForm = ({ label, action, harmful, disabled, overwrite, children }: Props) => (
  <Form onSubmit={() => action.mutate()}>
    {children}
    <Failure overwrite={overwrite} error={action.error} />
    <Group justify="flex-end" gap="xs">
      <Button variant="default" onClick={closeDialog}>
        Cancel
      </Button>
      <Button type="submit" color={harmful ? "red" : "pine"} disabled={disabled} loading={action.isPending}>
        {label}
      </Button>
    </Group>
  </Form>
)

/** For a dialog's `useAction`. */
export const inDialog = { inline: true, onSuccess: closeDialog }

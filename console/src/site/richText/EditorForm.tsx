import type { Command } from "prosemirror-state"
import type { EditorView } from "prosemirror-view"
import type { ReactNode } from "react"
import { closeDialog, DialogForm } from "../../shell/Dialog.tsx"

/** Closes the dialog, and goes back to the text to carry out what it was for. */
export const finish = (view: EditorView, command: Command): void => {
  closeDialog()
  command(view.state, view.dispatch)
  view.focus()
}

/** A dialog whose answer changes the text, and asks nothing of the site. */
export const EditorForm = ({
  label,
  onSubmit,
  children,
}: {
  label: string
  onSubmit: () => void
  children: ReactNode
}) => (
  <DialogForm label={label} action={{ mutate: onSubmit, error: undefined, isPending: false }}>
    {children}
  </DialogForm>
)

import { Stack } from "@mantine/core"
import { type ChangeEvent, type ReactNode, useState } from "react"

/** A column of inputs that Enter submits. */
export const Form = ({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) => (
  <form
    onSubmit={(event) => {
      event.preventDefault()
      // React lets the submit of a dialog's form rise to a form that the dialog was opened from.
      event.stopPropagation()
      onSubmit()
    }}
  >
    <Stack gap="md">{children}</Stack>
  </form>
)

type TextKey<Values> = { [Key in keyof Values]: Values[Key] extends string ? Key : never }[keyof Values]

/** A form's values. `text("name")` gives the props of an input for one of them. */
export const useValues = <Values extends object>(initial: Values) => {
  const [values, setValues] = useState(initial)
  const set = (changes: Partial<Values>) => setValues((before) => ({ ...before, ...changes }))
  const text = (key: TextKey<Values>) => ({
    value: values[key] as string,
    onChange: (event: ChangeEvent<{ value: string }>) => set({ [key]: event.target.value } as Partial<Values>),
  })
  return { values, set, text }
}

import { Stack } from "@mantine/core"
import { type ChangeEvent, createContext, type ReactNode, use, useLayoutEffect, useState } from "react"
import { errorAt, pathOf } from "./failures.ts"

const FormElement = createContext<HTMLFormElement | null>(null)

/** A column of inputs that Enter submits. */
export const Form = ({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) => {
  const [element, setElement] = useState<HTMLFormElement | null>(null)
  return (
    <form
      ref={setElement}
      onClick={(event) => {
        // The second click of a double click may come after a quick reply to the first.
        if (event.detail > 1 && (event.target as Element).closest('[type="submit"]')) event.preventDefault()
      }}
      onSubmit={(event) => {
        event.preventDefault()
        // React lets the submit of a dialog's form rise to a form that the dialog was opened from.
        event.stopPropagation()
        onSubmit()
      }}
    >
      <FormElement value={element}>
        <Stack gap="md">{children}</Stack>
      </FormElement>
    </form>
  )
}

/** Whether the error must be shown apart, since no input of the form around it does. An input that does gets the focus. */
export const useIsShownApart = (error: unknown): boolean => {
  const form = use(FormElement)
  const [apart, setApart] = useState<unknown>()
  const isAboutInput = form !== null && pathOf(error).length > 0
  useLayoutEffect(() => {
    if (!isAboutInput) return
    const input = form.querySelector<HTMLElement>('[aria-invalid="true"]')
    if (input) input.focus()
    else setApart(error)
  }, [isAboutInput, form, error])
  return Boolean(error) && (!isAboutInput || apart === error)
}

type TextKey<Values> = { [Key in keyof Values]: Values[Key] extends string ? Key : never }[keyof Values]

/** A form's values. `text("name", action.error)` gives the props of an input for one of them, with its error. */
export const useValues = <Values extends object>(initial: Values) => {
  const [values, setValues] = useState(initial)
  const set = (changes: Partial<Values>) => setValues((before) => ({ ...before, ...changes }))
  const text = (key: TextKey<Values> & string, error?: unknown) => ({
    name: key,
    ...(error !== undefined && { error: errorAt(error, key) }),
    value: values[key] as string,
    onChange: (event: ChangeEvent<{ value: string }>) => set({ [key]: event.target.value } as Partial<Values>),
  })
  return { values, set, text }
}

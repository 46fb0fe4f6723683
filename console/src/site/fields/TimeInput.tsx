import { TextInput, type TextInputProps } from "@mantine/core"
import { useState } from "react"
import { fromLocalInput, toLocalInput } from "../../shell/Time.tsx"

type Props = Omit<TextInputProps, "value" | "onChange"> & {
  /** Epoch milliseconds. */
  readonly value: number | null
  readonly onChange: (at: number | null) => void
}

/** In the browser's zone. A time that is half typed leaves the value as it was. */
export const TimeInput = ({ value, onChange, ...props }: Props) => {
  const [typed, setTyped] = useState<string>()
  const [problem, setProblem] = useState<string>()
  return (
    <TextInput
      {...props}
      type="datetime-local"
      max="9999-12-31T23:59"
      error={problem ?? props.error}
      value={typed ?? (value === null || Number.isNaN(value) ? "" : toLocalInput(value))}
      onBlur={({ target }) => {
        if (typed && Number.isNaN(fromLocalInput(typed))) return setProblem("Enter all four digits of the year")
        if (typed === "" && !target.validity.badInput) onChange(null)
        setTyped(undefined)
      }}
      onChange={({ target }) => {
        const at = fromLocalInput(target.value)
        setTyped(target.value)
        setProblem(undefined)
        if (!Number.isNaN(at)) onChange(at)
      }}
    />
  )
}

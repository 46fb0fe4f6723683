import { TextInput, type TextInputProps } from "@mantine/core"
import { useState } from "react"
import { toLocalInput } from "../../shell/Time.tsx"

type Props = Omit<TextInputProps, "value" | "onChange"> & {
  /** Epoch milliseconds. */
  readonly value: number | null
  readonly onChange: (at: number | null) => void
}

/** In the browser's zone. A time that is half typed leaves the value as it was. */
export const TimeInput = ({ value, onChange, ...props }: Props) => {
  const [typed, setTyped] = useState<string>()
  return (
    <TextInput
      {...props}
      type="datetime-local"
      max="9999-12-31T23:59"
      value={typed ?? (value === null || Number.isNaN(value) ? "" : toLocalInput(value))}
      onBlur={({ target }) => {
        if (typed === "" && !target.validity.badInput) onChange(null)
        setTyped(undefined)
      }}
      onChange={({ target }) => {
        setTyped(target.value)
        if (target.value !== "") onChange(new Date(target.value).getTime())
      }}
    />
  )
}

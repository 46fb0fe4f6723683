/** A screen's search, filters and page are in its address, so that Back, a reload and a shared link all keep them. */
import { TextInput, type TextInputProps } from "@mantine/core"
import { useDebouncedCallback } from "@mantine/hooks"
import { useState } from "react"
import { useSearchParams } from "react-router"

export const useView = () => {
  const [params, setParams] = useSearchParams()
  /** An empty value takes its key out of the address. Typing replaces the entry in the history, and adds none. */
  const set = (changes: Record<string, string>, { replace = true } = {}) => {
    // The address may have changed since this was rendered.
    const current = new URLSearchParams(location.hash.split("?")[1])
    const entries = Object.entries({ ...Object.fromEntries(current), ...changes }).filter(([, value]) => value !== "")
    setParams(entries, { replace, preventScrollReset: replace })
  }
  return { get: (key: string): string => params.get(key) ?? "", set }
}

type Props = Omit<TextInputProps, "value" | "onChange"> & { readonly value: string; onChange(value: string): void }

/** Reports what is typed after a pause, and follows `value` when the address changes by other means. */
export const FilterInput = ({ value, onChange, ...props }: Props) => {
  const [typed, setTyped] = useState<string>()
  const report = useDebouncedCallback(onChange, { delay: 200 })
  const [shown, setShown] = useState(value)
  if (shown !== value) {
    setShown(value)
    if (typed === value) setTyped(undefined)
  }
  return (
    <TextInput
      type="search"
      {...props}
      value={typed ?? value}
      onChange={({ target }) => {
        setTyped(target.value)
        report(target.value)
      }}
    />
  )
}

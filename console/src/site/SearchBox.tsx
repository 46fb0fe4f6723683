import { TextInput } from "@mantine/core"
import { useDebouncedCallback } from "@mantine/hooks"
import { Search } from "lucide-react"
import { limits } from "../../../src/services/site/model/Limits.ts"

/** Reports what is typed after a short pause. */
export const SearchBox = (props: { label: string; initial?: string; onSearch: (words: string) => void }) => {
  const search = useDebouncedCallback(props.onSearch, 200)
  return (
    <TextInput
      type="search"
      flex="1 1 12rem"
      maw={{ xs: 320 }}
      aria-label={props.label}
      placeholder={props.label}
      leftSection={<Search />}
      maxLength={limits.queryLength}
      defaultValue={props.initial}
      onChange={(event) => search(event.target.value.trim())}
    />
  )
}

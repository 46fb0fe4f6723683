import { Select } from "@mantine/core"
import { useDebouncedValue } from "@mantine/hooks"
import { keepPreviousData } from "@tanstack/react-query"
import { useState } from "react"
import type { TermKind } from "../../../../src/services/site/model/Term.ts"
import { useRead } from "../../shell/requests.ts"
import { site } from "../api.ts"

interface Props {
  readonly label: string
  readonly description?: string
  readonly required?: boolean
  readonly kind: TermKind
  /** The slug of the term that cannot be chosen. */
  readonly except: string
  /** The id of a term. */
  readonly value: string | null
  readonly error: string | undefined
  readonly onChange: (id: string | null) => void
}

/** Finds a tag, category or author by its name. */
export const TermSelect = ({ kind, except, onChange, ...props }: Props) => {
  const [typed, setTyped] = useState("")
  const id = props.value ?? ""
  const slug = id.slice(kind.length + 1)
  const chosen = useRead(["term", id], site.navigation.terms({ params: { kind }, query: { prefix: slug, limit: 1 } }), {
    enabled: id !== "",
  })
  const chosenLabel = chosen.data
    ? (chosen.data.terms.find((term) => term.slug === slug)?.name ?? "One that is gone")
    : "…"
  const [search] = useDebouncedValue(typed === chosenLabel ? "" : typed, 150)
  const found = useRead(
    ["term choices", kind, search],
    site.navigation.terms({ params: { kind }, query: { search, limit: 20 } }),
    {
      placeholderData: keepPreviousData,
    },
  )
  const others = (found.data?.terms ?? []).filter((term) => term.slug !== slug && term.slug !== except)
  return (
    <Select
      {...props}
      searchable
      clearable
      placeholder="Search by name"
      nothingFoundMessage={found.data ? "Nothing has that name" : "Searching…"}
      data={[
        ...(id ? [{ value: id, label: chosenLabel }] : []),
        ...others.map((term) => ({ value: `${kind}/${term.slug}`, label: term.name })),
      ]}
      filter={({ options }) => options}
      onSearchChange={setTyped}
      onChange={(value) => onChange(value)}
    />
  )
}

import { NativeSelect, type NativeSelectProps } from "@mantine/core"
import type { Author } from "../../../../../src/services/site/rewind/RestoreVersion.ts"
import { useActors, useNames } from "../../api.ts"

const tokenPrefix = "token:"

export const authorOf = (value: string): Author => {
  if (value.startsWith(tokenPrefix)) return { token: value.slice(tokenPrefix.length) }
  return value === "" ? {} : { person: value }
}

/** Chooses a person, one API token, or everyone. `authorOf` reads its value. */
export const AuthorSelect = (props: NativeSelectProps) => {
  const { names = {}, sameAs = {}, tokens = {} } = useActors().data ?? {}
  const nameOf = useNames()
  const people = Object.entries(names).flatMap(([value, label]) => (value in sameAs ? [] : [{ value, label }]))
  const items = Object.entries(tokens).map(([id, { owner }]) => ({ value: tokenPrefix + id, label: nameOf(owner, id) }))
  const groups = items.length > 0 ? [{ group: "Tokens and agents", items }] : []
  return <NativeSelect data={[{ value: "", label: "Everyone" }, ...people, ...groups]} {...props} />
}

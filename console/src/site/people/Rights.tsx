import { Checkbox, MultiSelect, Stack } from "@mantine/core"
import { type Permission, permissions } from "../../../../src/services/site/Access.ts"
import type { NewToken } from "../../../../src/services/site/api/TokensApi.ts"
import { collectionPermissions } from "../../../../src/services/site/TokenLimits.ts"
import { inWords } from "../../shell/words.ts"
import { useCollections } from "../api.ts"

export type Rights = Pick<NewToken, "permissions" | "collections">

interface Props {
  readonly offered: ReadonlyArray<Permission>
  readonly value: Rights
  readonly onChange: (rights: Rights) => void
}

/** What a token may do, and in which collections. */
export const RightsInput = ({ offered, value, onChange }: Props) => {
  const collections = useCollections().data ?? []
  const limitTo = (chosen: Array<string>) =>
    onChange(
      chosen.length === 0
        ? { permissions: value.permissions }
        : {
            permissions: value.permissions.filter((held) => collectionPermissions.includes(held)),
            collections: chosen,
          },
    )
  return (
    <>
      <Checkbox.Group
        label="It may"
        value={[...value.permissions]}
        onChange={(chosen) => onChange({ ...value, permissions: chosen as Array<Permission> })}
      >
        <Stack gap={8} mt={4}>
          {offered.map((permission) => (
            <Checkbox
              key={permission}
              value={permission}
              label={inWords(permissions[permission])}
              disabled={value.collections !== undefined && !collectionPermissions.includes(permission)}
            />
          ))}
        </Stack>
      </Checkbox.Group>
      <MultiSelect
        label="Only in these collections"
        placeholder={value.collections ? undefined : "All collections"}
        data={collections.map(({ id, label }) => ({ value: id, label }))}
        value={[...(value.collections ?? [])]}
        onChange={limitTo}
      />
    </>
  )
}

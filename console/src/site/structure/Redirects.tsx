import { type ReleaseQuery, ReleaseSelect, useReleaseQuery } from "../releases/choice.tsx"
import { Badge, Button, Group, Stack, Table, Text, TextInput } from "@mantine/core"
import { Pencil, Plus, Signpost, Trash2 } from "lucide-react"
import { useState } from "react"
import type { RedirectDetail } from "../../../../src/services/site/api/NavigationApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { DialogForm, inDialog, openDialog } from "../../shell/Dialog.tsx"
import { useValues } from "../../shell/Form.tsx"
import { Page } from "../../shell/Page.tsx"
import { useAction, usePages } from "../../shell/requests.ts"
import { Empty, Loaded, More } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { IconButton } from "../RowButtons.tsx"
import { SearchBox } from "../SearchBox.tsx"

const RedirectForm = ({ redirect, query }: { redirect?: RedirectDetail; query: ReleaseQuery }) => {
  const { values, text } = useValues({ from: redirect?.from ?? "", to: redirect?.to ?? "" })
  // Version 0 is that of a redirect that does not exist, so a new one replaces none unseen.
  const payload = { from: values.from.trim(), to: values.to.trim(), version: redirect?.version ?? 0 }
  const save = useAction(
    (theirs: number | void) =>
      site.navigation.saveRedirect({ query, payload: { ...payload, version: theirs ?? payload.version } }),
    inDialog,
  )
  return (
    <DialogForm label="Save" action={save} overwrite={save.mutate}>
      <TextInput
        label="From"
        placeholder="/old-address"
        required
        readOnly={!!redirect}
        data-autofocus
        {...text("from", save.error)}
      />
      <TextInput label="To" placeholder="/new-address or https://…" required {...text("to", save.error)} />
    </DialogForm>
  )
}

const Row = ({ redirect }: { redirect: RedirectDetail }) => {
  const { from, to, document } = redirect
  const query = useReleaseQuery()
  const remove = () =>
    confirm({
      title: "Delete this redirect?",
      consequence: `Links to ${from} will lead to “not found”.`,
      label: "Delete",
      action: site.navigation.deleteRedirect({ query: { from, ...query } }),
    })
  return (
    <Table.Tr style={{ overflowWrap: "anywhere" }}>
      <Table.Td w="45%">{from}</Table.Td>
      <Table.Td w="55%">
        <Group gap="xs">
          {to ?? (
            <Text inherit c="dimmed">
              Not live at present
            </Text>
          )}
          {document && <Badge color="gray">Follows moves</Badge>}
        </Group>
      </Table.Td>
      <Table.Td>
        <Group gap={0} wrap="nowrap">
          <IconButton
            label={`Edit ${from}`}
            icon={Pencil}
            onClick={() => openDialog("Redirect", <RedirectForm {...{ redirect, query }} />)}
          />
          <IconButton label={`Delete ${from}`} icon={Trash2} onClick={remove} />
        </Group>
      </Table.Td>
    </Table.Tr>
  )
}

export default function Redirects() {
  const [typed, setTyped] = useState("")
  const prefix = typed.replace(/^\/?/, "/")
  const release = useReleaseQuery()
  const query = usePages(
    ["redirects", prefix, release],
    (page) => site.navigation.redirects({ query: { prefix, ...release, ...page } }),
    ({ redirects }) => redirects,
  )
  return (
    <Page
      title="Redirects"
      description="A published document that moves leaves one behind by itself. A live page always comes first."
      actions={
        <Button leftSection={<Plus />} onClick={() => openDialog("New redirect", <RedirectForm query={release} />)}>
          New redirect
        </Button>
      }
    >
      <Stack>
        <ReleaseSelect />
        <Group>
          <SearchBox label="Old address begins with" onSearch={setTyped} />
        </Group>
        <Loaded query={query}>
          {(redirects) =>
            redirects.length === 0 ? (
              <Empty icon={Signpost} title={typed ? "Nothing matches" : "No redirects"} />
            ) : (
              <Table horizontalSpacing="xs">
                <Table.Thead>
                  <Table.Tr>
                    <Table.Th>From</Table.Th>
                    <Table.Th colSpan={2}>To</Table.Th>
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {redirects.map((redirect) => (
                    <Row key={redirect.from} redirect={redirect} />
                  ))}
                </Table.Tbody>
              </Table>
            )
          }
        </Loaded>
        <More query={query} />
      </Stack>
    </Page>
  )
}

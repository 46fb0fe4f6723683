import { Badge, Button, Group, NativeSelect, Stack, Table, Text, TextInput } from "@mantine/core"
import { KeyRound, Plus } from "lucide-react"
import type { Permission } from "../../../../src/services/site/Access.ts"
import { mcpPath } from "../../../../src/services/site/agents/Mcp.ts"
import type { TokenDetail } from "../../../../src/services/site/api/TokensApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { closeDialog, DialogForm, openDialog } from "../../shell/Dialog.tsx"
import { useValues } from "../../shell/Form.tsx"
import { Page, Section } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Empty, Loaded } from "../../shell/States.tsx"
import { formatDay, Time, useNow } from "../../shell/Time.tsx"
import { site, useCollections, useMe, useNames } from "../api.ts"
import { Copyable } from "../Copyable.tsx"
import { LongList } from "../LongList.tsx"
import { type Rights, RightsInput } from "./Rights.tsx"
import { TheirSchedules } from "./TheirSchedules.tsx"

const lifetimes = [
  { value: "30", label: "In 30 days" },
  { value: "90", label: "In 90 days" },
  { value: "365", label: "In a year" },
  { value: "", label: "Never" },
]

const TokenForm = ({ offered }: { offered: ReadonlyArray<Permission> }) => {
  const { values, text, set } = useValues({ name: "", rights: { permissions: ["read"] } as Rights, days: "90" })
  const { name, rights, days } = values
  const create = useAction(
    () => site.tokens.create({ payload: { name, ...rights, ...(days && { expiresInDays: Number(days) }) } }),
    { inline: true },
  )
  if (create.data) {
    return (
      <Stack>
        <Copyable label="Token" value={create.data.token} description="Copy it now. Pawl cannot show it again." />
        <Button onClick={closeDialog}>Done</Button>
      </Stack>
    )
  }
  return (
    <DialogForm label="Make the token" action={create}>
      <TextInput label="What it is for" required data-autofocus {...text("name", create.error)} />
      <RightsInput offered={offered} value={rights} onChange={(chosen) => set({ rights: chosen })} />
      <NativeSelect label="Expires" data={lifetimes} {...text("days")} />
    </DialogForm>
  )
}

const Row = ({ token }: { token: typeof TokenDetail.Type }) => {
  const nameOf = useNames()
  const now = useNow()
  const collections = useCollections().data
  const labelOf = (id: string) => collections?.find((one) => one.id === id)?.label ?? id
  const revoke = () =>
    confirm({
      title: `Revoke “${token.name}”?`,
      consequence: (
        <>
          <span>
            Whatever uses it is refused from now on, and links made with it stop working. This cannot be undone.
          </span>
          <TheirSchedules
            by={token.id}
            fate="What it scheduled is held, until someone publishes or schedules it again:"
          />
        </>
      ),
      label: "Revoke",
      action: site.tokens.revoke({ params: { id: token.id } }),
    })
  const { usedAt, expiresAt } = token
  return (
    <Table.Tr>
      <Table.Td w="100%">
        <Group gap={6}>
          <Text size="sm" fw={550} mr={4}>
            {token.name}
          </Text>
          {token.permissions.map((permission) => (
            <Badge key={permission} color="gray">
              {permission}
            </Badge>
          ))}
        </Group>
        <Text size="xs" c="dimmed" mt={2}>
          {nameOf(token.owner)} · {token.collections && `only in ${token.collections.map(labelOf).join(", ")} · `}
          {usedAt === null ? (
            "never used"
          ) : (
            <>
              used <Time at={usedAt} />
            </>
          )}{" "}
          ·{" "}
          {expiresAt === null ? "never expires" : `${expiresAt < now ? "expired" : "expires"} ${formatDay(expiresAt)}`}
        </Text>
      </Table.Td>
      <Table.Td>
        <Button size="xs" variant="default" onClick={revoke}>
          Revoke…
        </Button>
      </Table.Td>
    </Table.Tr>
  )
}

export default function Tokens() {
  const me = useMe()
  const nameOf = useNames()
  return (
    <Page
      title="API tokens"
      description="For scripts, agents and the command line. A token can never do more than its owner."
      actions={
        <Button leftSection={<Plus />} onClick={() => openDialog("New token", <TokenForm offered={me.permissions} />)}>
          New token
        </Button>
      }
    >
      <Loaded query={useRead(["tokens"], site.tokens.list())}>
        {({ tokens }) =>
          tokens.length === 0 ? (
            <Empty
              icon={KeyRound}
              title="No tokens"
              description="Give each script its own, so that you can revoke one and keep the rest."
            />
          ) : (
            <LongList
              items={tokens}
              searchLabel="Search names and owners"
              textOf={({ name, owner }) => `${name} ${nameOf(owner)}`}
            >
              {(shown) => (
                <Table horizontalSpacing="xs">
                  <Table.Tbody>
                    {shown.map((token) => (
                      <Row key={token.id} token={token} />
                    ))}
                  </Table.Tbody>
                </Table>
              )}
            </LongList>
          )
        }
      </Loaded>
      <Section
        title="Connect an AI agent"
        description="Give this address to the agent as an MCP server. It sends you here to say what it may do, and is then listed above."
      >
        <Copyable label="Address" value={location.origin + mcpPath} />
      </Section>
    </Page>
  )
}

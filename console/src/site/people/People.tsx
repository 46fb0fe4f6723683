import { ActionIcon, Avatar, Badge, Button, Group, Menu, Radio, Stack, Table, Text, TextInput } from "@mantine/core"
import { Ellipsis, KeyRound, LogOut, Pencil, Plus, UserRoundX } from "lucide-react"
import { Link } from "react-router"
import { type Role, rolePermissions } from "../../../../src/services/site/Access.ts"
import type { IssuedLink, PersonDetail } from "../../../../src/services/site/api/PeopleApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { closeDialog, DialogForm, inDialog, openDialog } from "../../shell/Dialog.tsx"
import { useValues } from "../../shell/Form.tsx"
import { Page } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { formatTime } from "../../shell/Time.tsx"
import { inWords } from "../../shell/words.ts"
import { site, useMe } from "../api.ts"
import { Copyable } from "../Copyable.tsx"
import { LongList } from "../LongList.tsx"
import { PasskeyPolicy, usePasskeyPolicy } from "./PasskeyPolicy.tsx"
import { TheirSchedules } from "./TheirSchedules.tsx"

const roles: Record<Role, string> = {
  contributor: "Writes their own drafts and submits them for review. Publishes nothing.",
  author: "Writes and publishes their own documents.",
  editor: "Also reviews and changes everyone's documents, menus, redirects and tags.",
  admin: "Everything, with settings, people, backups and time travel.",
}

const showLink = ({ url, purpose, expiresAt, person }: IssuedLink) => {
  closeDialog()
  openDialog(
    `Send this to ${person?.name}`,
    <Stack>
      <Copyable
        label={purpose === "invitation" ? "Invitation link" : "Reset link"}
        value={url}
        description={`It works once, until ${formatTime(expiresAt)}. Pawl sends no mail, and cannot show it again.`}
      />
      <Button onClick={closeDialog}>Done</Button>
    </Stack>,
  )
}

const PersonForm = ({ person }: { person?: PersonDetail }) => {
  const { values, text, set } = useValues({
    name: person?.name ?? "",
    email: person?.email ?? "",
    role: person?.role ?? "author",
  })
  const invite = useAction(() => site.people.invite({ payload: values }), { inline: true, onSuccess: showLink })
  const save = useAction(() => site.people.save({ params: { id: person?.id ?? "" }, payload: values }), inDialog)
  const action = person ? save : invite
  return (
    <DialogForm label={person ? "Save" : "Make an invitation link"} action={action}>
      <TextInput label="Name" required data-autofocus {...text("name", action.error)} />
      <TextInput label="Email" inputMode="email" required {...text("email", action.error)} />
      <Radio.Group label="Role" value={values.role} onChange={(role) => set({ role: role as Role })}>
        <Stack gap="xs" mt={4}>
          {Object.entries(roles).map(([role, description]) => (
            <Radio key={role} value={role} label={inWords(role)} description={description} />
          ))}
        </Stack>
      </Radio.Group>
      {person && person.role !== "contributor" && values.role === "contributor" && (
        <Text component={Stack} gap="xs" size="sm">
          <TheirSchedules by={person.id} fate="What they scheduled will be held:" />
        </Text>
      )}
      {person && rolePermissions[person.role].includes("others") && values.role === "author" && (
        <Text component={Stack} gap="xs" size="sm">
          <TheirSchedules by={person.id} fate="Of what they scheduled, other people's documents will be held:" />
        </Text>
      )}
    </DialogForm>
  )
}

const PersonMenu = ({ person }: { person: PersonDetail }) => {
  const params = { id: person.id }
  const link = useAction(() => site.people.link({ params }), { onSuccess: showLink })
  const signOut = useAction(() => site.account.endSignInsOf({ params }), {
    done: `${person.name} is signed out on other devices.`,
  })
  const remove = () =>
    confirm({
      title: `Remove ${person.name}?`,
      consequence: (
        <>
          <span>
            They are signed out, and their tokens and preview links stop working. Their documents stay, and history
            keeps their name.
          </span>
          <TheirSchedules
            by={person.id}
            fate="What they scheduled is held, until someone publishes or schedules it again:"
          />
        </>
      ),
      label: "Remove",
      action: site.people.remove({ params }),
    })
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon aria-label={`Actions for ${person.name}`}>
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<Pencil />} onClick={() => openDialog(person.name, <PersonForm person={person} />)}>
          Change name, email or role
        </Menu.Item>
        <Menu.Item leftSection={<KeyRound />} onClick={() => link.mutate()}>
          {person.hasPassword ? "Make a reset link" : "Make a new invitation link"}
        </Menu.Item>
        <Menu.Item leftSection={<LogOut />} onClick={() => signOut.mutate()}>
          Sign out everywhere
        </Menu.Item>
        <Menu.Item color="red" leftSection={<UserRoundX />} onClick={remove}>
          Remove…
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}

const Row = ({ person }: { person: PersonDetail }) => {
  const hasPasskey = usePasskeyPolicy()?.holders.includes(person.id)
  const admit = useAction(() => site.people.save({ params: { id: person.id }, payload: { suspended: false } }), {
    done: `${person.name} can sign in.`,
  })
  const me = useMe()
  return (
    <Table.Tr>
      <Table.Td w="100%" maw={0}>
        <Group gap="sm" wrap="nowrap">
          <Avatar name={person.name} color="pine" aria-hidden />
          <Stack gap={0} miw={0}>
            <Text size="sm" fw={550} truncate>
              {person.name}
              {person.id === me.id && " (you)"}
            </Text>
            <Text size="xs" c="dimmed" truncate>
              {person.email}
              {!person.hasPassword && " · has chosen no password yet"}
              {hasPasskey && " · has a passkey"}
              {person.suspended && " · came with a restore, and cannot sign in yet"}
            </Text>
          </Stack>
          {person.suspended && (
            <Button size="xs" ml="auto" flex="none" loading={admit.isPending} onClick={() => admit.mutate()}>
              Let in
            </Button>
          )}
        </Group>
      </Table.Td>
      <Table.Td>
        <Badge color={person.role === "admin" ? "pine" : "gray"} miw="max-content">
          {inWords(person.role)}
        </Badge>
      </Table.Td>
      <Table.Td>
        <PersonMenu person={person} />
      </Table.Td>
    </Table.Tr>
  )
}

export default function People() {
  return (
    <Page
      title="People"
      description="Those who can sign in. A byline needs no account."
      actions={
        <>
          <Button component={Link} to="/tokens" variant="default">
            API tokens
          </Button>
          <Button leftSection={<Plus />} onClick={() => openDialog("Invite someone", <PersonForm />)}>
            Invite
          </Button>
        </>
      }
    >
      <Loaded query={useRead(["people"], site.people.list())}>
        {({ people }) => (
          <LongList
            items={people}
            searchLabel="Search names, emails and roles"
            textOf={({ name, email, role }) => `${name} ${email} ${role}`}
          >
            {(shown) => (
              <Table horizontalSpacing="xs">
                <Table.Tbody>
                  {shown.map((person) => (
                    <Row key={person.id} person={person} />
                  ))}
                </Table.Tbody>
              </Table>
            )}
          </LongList>
        )}
      </Loaded>
      <PasskeyPolicy />
    </Page>
  )
}

import { Button, Checkbox, Code, CopyButton, Group, Radio, Stack, Table, Text, TextInput } from "@mantine/core"
import type * as Effect from "effect/Effect"
import { Plus } from "lucide-react"
import type { ReactNode } from "react"
import type { Member, Role } from "../../../src/services/cron/Member.ts"
import { confirm } from "../shell/confirm.tsx"
import { closeDialog, DialogForm, inDialog, openDialog } from "../shell/Dialog.tsx"
import { Notice, Outdated } from "../shell/Figures.tsx"
import { useValues } from "../shell/Form.tsx"
import { Page, Section } from "../shell/Page.tsx"
import { useAction } from "../shell/requests.ts"
import { Loaded } from "../shell/States.tsx"
import { Time } from "../shell/Time.tsx"
import { inWords } from "../shell/words.ts"
import { cron, keyed, useKey } from "./api.ts"
import { useApps } from "./job.tsx"
import { useLive } from "./live.ts"

const roles: Record<Role, string> = {
  viewer: "Reads jobs, runs and the audit trail.",
  operator: "Also stops, runs, backfills, resolves and hands over.",
  scheduler: "For an app: makes and deletes its run-time jobs, and nothing else.",
  admin: "All of that, and manages this team.",
}

/** The inputs for a role and its apps, and what they add to a request. */
const useGrant = (offered: ReadonlyArray<Role>) => {
  const known = useApps()
  const { values, set } = useValues({ role: "viewer" as Role, apps: [] as Array<string> })
  const { role, apps } = values
  const inputs = (
    <>
      <Radio.Group label="Role" value={role} onChange={(role) => set({ role })}>
        <Stack gap="xs" mt={4}>
          {offered.map((each) => (
            <Radio key={each} value={each} label={inWords(each)} description={roles[each]} />
          ))}
        </Stack>
      </Radio.Group>
      <Checkbox.Group
        label="Only these apps"
        description="With none ticked, every app."
        value={apps}
        onChange={(apps) => set({ apps })}
      >
        <Group mt={4}>
          {known.map((app) => (
            <Checkbox key={app} value={app} label={app} />
          ))}
        </Group>
      </Checkbox.Group>
    </>
  )
  return { inputs, grant: { role, ...(apps.length > 0 && { apps }) } }
}

const NewToken = () => {
  const [key] = useKey()
  const { values, text } = useValues({ name: "" })
  const { inputs, grant } = useGrant(["viewer", "operator", "scheduler", "admin"])
  const create = useAction(() => keyed(key).members.createToken({ payload: { name: values.name.trim(), ...grant } }), {
    inline: true,
  })
  if (create.data) {
    return (
      <Stack>
        <Text size="sm">Keep this token now: it is not shown again.</Text>
        <Code block className="output" aria-label="The token">
          {create.data.token}
        </Code>
        <Group justify="flex-end" gap="xs">
          <CopyButton value={create.data.token}>
            {({ copied, copy }) => (
              <Button variant="default" onClick={copy}>
                {copied ? "Copied" : "Copy"}
              </Button>
            )}
          </CopyButton>
          <Button onClick={closeDialog}>Done</Button>
        </Group>
      </Stack>
    )
  }
  return (
    <DialogForm label="Make the token" action={create}>
      <TextInput
        label="Name"
        description="Whose it is, as the audit trail will say."
        required
        data-autofocus
        {...text("name", create.error)}
      />
      {inputs}
    </DialogForm>
  )
}

const NewPerson = () => {
  const [key] = useKey()
  const { values, text } = useValues({ email: "" })
  const { inputs, grant } = useGrant(["viewer", "operator", "admin"])
  const add = useAction(
    () => keyed(key).members.addPerson({ payload: { email: values.email.trim(), ...grant } }),
    inDialog,
  )
  return (
    <DialogForm label="Give the role" action={add}>
      <TextInput
        label="Email address"
        description="Or a whole domain, as in *@example.com. This replaces any role that it had."
        required
        data-autofocus
        {...text("email", add.error)}
      />
      {inputs}
    </DialogForm>
  )
}

interface MembersProps {
  readonly members: ReadonlyArray<Member>
  readonly verb: "Revoke" | "Remove"
  readonly consequence: string
  readonly remove: (client: typeof cron, request: { params: { name: string } }) => Effect.Effect<unknown, unknown>
}

const Members = ({ members, verb, consequence, remove }: MembersProps) => {
  const ask = ({ name }: Member) =>
    confirm({
      title: `${verb} ${name}?`,
      consequence,
      label: `${verb} it`,
      action: remove(keyed(crypto.randomUUID()), { params: { name } }),
    })
  return (
    <Table horizontalSpacing={0}>
      <Table.Tbody>
        {members.map((member) => (
          <Table.Tr key={member.name}>
            <Table.Td data-wraps>
              {member.name}
              <Text size="xs" c="dimmed">
                {inWords(member.role)} of {member.apps?.join(", ") ?? "every app"}. Added by {member.createdBy}.{" "}
                {member.usedAt === null ? (
                  "Never used"
                ) : (
                  <>
                    Last used <Time at={member.usedAt} />
                  </>
                )}
                .
              </Text>
            </Table.Td>
            <Table.Td ta="right">
              <Button variant="default" size="xs" aria-label={`${verb} ${member.name}`} onClick={() => ask(member)}>
                {verb}
              </Button>
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  )
}

const opener = (label: string, form: ReactNode) => (
  <Button variant="default" leftSection={<Plus />} onClick={() => openDialog(label, form)}>
    {label}
  </Button>
)

export default function Team() {
  const tokens = useLive(["tokens"], cron.members.tokens())
  const people = useLive(["people"], cron.members.people())
  return (
    <Page narrow title="Team" description="Who may use Cron Control, beside whoever has the operator token.">
      <Outdated query={tokens} />
      <Section title="Tokens" description="One for each person or program." actions={opener("New token", <NewToken />)}>
        <Loaded query={tokens}>
          {({ tokens }) => (
            <Members
              members={tokens}
              verb="Revoke"
              consequence="Its next request is refused. This cannot be undone."
              remove={(client, request) => client.members.revokeToken(request)}
            />
          )}
        </Loaded>
      </Section>
      <Section
        title="People"
        description="They sign in through Cloudflare Access."
        actions={opener("Add a person", <NewPerson />)}
      >
        <Loaded query={people}>
          {({ people, access }) => (
            <>
              {!access && (
                <Notice tone="notice" title="Access is not set up">
                  On the Worker, set CRON_CONTROL_ACCESS_TEAM and CRON_CONTROL_ACCESS_AUD.
                </Notice>
              )}
              <Members
                members={people}
                verb="Remove"
                consequence="From the next request they have only the role of their domain, if it has one."
                remove={(client, request) => client.members.removePerson(request)}
              />
            </>
          )}
        </Loaded>
      </Section>
    </Page>
  )
}

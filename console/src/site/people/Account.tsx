import { Button, Group, PasswordInput, TextInput } from "@mantine/core"
import { Form, useValues } from "../../shell/Form.tsx"
import { Page, Section } from "../../shell/Page.tsx"
import { useAction } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { site, useMe } from "../api.ts"
import { newPassword } from "./newPassword.ts"
import { Passkeys } from "./Passkeys.tsx"
import { SignIns } from "./SignIns.tsx"

const Name = () => {
  const { values, text } = useValues({ name: useMe().name })
  const rename = useAction(() => site.people.rename({ payload: values }), { inline: true, done: "Your name is saved." })
  return (
    <Section title="Name" description="History shows it beside your changes.">
      <Form onSubmit={() => rename.mutate()}>
        <TextInput label="Your name" autoComplete="name" required {...text("name", rename.error)} />
        <Failure error={rename.error} />
        <Group>
          <Button type="submit" variant="default" loading={rename.isPending}>
            Save name
          </Button>
        </Group>
      </Form>
    </Section>
  )
}

const Password = () => {
  const hasPassword = useMe().person?.hasPassword
  const { values, text, set } = useValues({ current: "", password: "" })
  const change = useAction(
    () => site.people.changePassword({ payload: hasPassword ? values : { password: values.password } }),
    { inline: true, done: "Your password is changed.", onSuccess: () => set({ current: "", password: "" }) },
  )
  return (
    <Section
      title="Password"
      description="Changing it signs you out everywhere else. If someone else had it, check your passkeys and revoke your API tokens too."
    >
      <Form onSubmit={() => change.mutate()}>
        {hasPassword && (
          <PasswordInput
            label="Current password"
            autoComplete="current-password"
            required
            {...text("current", change.error)}
          />
        )}
        <PasswordInput label="New password" {...newPassword} {...text("password", change.error)} />
        <Failure error={change.error} />
        <Group>
          <Button type="submit" variant="default" loading={change.isPending}>
            Change password
          </Button>
        </Group>
      </Form>
    </Section>
  )
}

export default function Account() {
  const { person } = useMe()
  return (
    <Page narrow title="Your account" description={person && `${person.email}, ${person.role}`}>
      <Name />
      <Passkeys email={person?.email} />
      <Password />
      <SignIns />
    </Page>
  )
}

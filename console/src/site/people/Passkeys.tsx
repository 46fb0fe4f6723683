import { Button, Group, Text, TextInput } from "@mantine/core"
import { Fingerprint } from "lucide-react"
import { Conflict } from "../../../../src/services/platform/Refusals.ts"
import type { PasskeyDetail } from "../../../../src/services/site/api/AccountApi.ts"
import { confirm } from "../../shell/confirm.tsx"
import { Form, useValues } from "../../shell/Form.tsx"
import { Section } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Failure, Loaded } from "../../shell/States.tsx"
import { formatDay, Time } from "../../shell/Time.tsx"
import { site } from "../api.ts"
import { Entry } from "./Entry.tsx"
import { SignInForm } from "./SignIn.tsx"
import { addPasskey } from "./webAuthn.ts"

export const AddPasskey = ({ email }: { email: string | undefined }) => {
  const { values, text, set } = useValues({ name: "" })
  const add = useAction(() => addPasskey(values.name), {
    inline: true,
    done: "Your passkey is added.",
    onSuccess: () => set({ name: "" }),
  })
  if (add.error instanceof Conflict && add.error.reason?._tag === "SignInAgain") {
    return (
      <>
        <Text size="sm">You signed in a while ago. Show that it is still you, then add the passkey.</Text>
        <SignInForm email={email} onSuccess={add.reset} />
      </>
    )
  }
  return (
    <Form onSubmit={() => add.mutate()}>
      <TextInput label="Name for a new passkey" placeholder="This device" {...text("name", add.error)} />
      <Failure error={add.error} />
      <Group>
        <Button type="submit" variant="default" leftSection={<Fingerprint />} loading={add.isPending}>
          Add a passkey
        </Button>
      </Group>
    </Form>
  )
}

const Row = ({ id, name, host, createdAt, usedAt }: PasskeyDetail) => {
  const remove = () =>
    confirm({
      title: `Remove “${name}”?`,
      consequence: "It can no longer sign you in, and other devices that signed in with it are signed out.",
      label: "Remove",
      action: site.account.removePasskey({ params: { id } }),
    })
  return (
    <Entry title={name} action="Remove…" onAction={remove}>
      Added {formatDay(createdAt)}
      {host !== location.hostname && ` · works only at ${host}`}
      {usedAt !== null && (
        <>
          {" "}
          · used <Time at={usedAt} />
        </>
      )}
    </Entry>
  )
}

export const Passkeys = ({ email }: { email: string | undefined }) => (
  <Section title="Passkeys" description="Sign in with your fingerprint, face, PIN or security key, and no password.">
    <Loaded query={useRead(["passkeys"], site.account.passkeys())}>
      {({ passkeys }) => passkeys.map((passkey) => <Row key={passkey.id} {...passkey} />)}
    </Loaded>
    <AddPasskey email={email} />
  </Section>
)

import { Button, PasswordInput, Text, TextInput } from "@mantine/core"
import { Fingerprint } from "lucide-react"
import { Navigate } from "react-router"
import { Form, useValues } from "../../shell/Form.tsx"
import { Door } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { signInWithPasskey } from "./webAuthn.ts"

export const SignInForm = ({ email = "", onSuccess }: { email?: string | undefined; onSuccess?: () => void }) => {
  const { values, text } = useValues({ email, password: "" })
  const signIn = useAction(() => site.signIn.signIn({ payload: values }), { inline: true, onSuccess })
  const withPasskey = useAction(() => signInWithPasskey, { inline: true, onSuccess })
  return (
    <Form onSubmit={() => signIn.mutate()}>
      <TextInput
        label="Email"
        inputMode="email"
        autoComplete="username"
        required
        readOnly={email !== ""}
        {...text("email", signIn.error)}
      />
      <PasswordInput
        label="Password"
        autoComplete="current-password"
        required
        data-autofocus
        {...text("password", signIn.error)}
      />
      <Failure error={signIn.error} />
      <Button type="submit" loading={signIn.isPending}>
        Sign in
      </Button>
      <Button
        variant="default"
        leftSection={<Fingerprint />}
        loading={withPasskey.isPending}
        onClick={() => withPasskey.mutate()}
      >
        Use a passkey
      </Button>
      <Failure error={withPasskey.error} />
    </Form>
  )
}

export const SignIn = () => {
  const setup = useRead(["setup"], site.signIn.needsSetup())
  if (setup.data?.needed && setup.isFetchedAfterMount) return <Navigate to="/setup" replace />
  return (
    <Door title="Sign in" description={`To write for ${location.host}.`}>
      <SignInForm />
      <Text size="xs" c="dimmed">
        Forgotten your password, or lost your passkey? An admin can give you a reset link.
      </Text>
    </Door>
  )
}

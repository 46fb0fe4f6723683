import { Button, PasswordInput, Text, TextInput } from "@mantine/core"
import { Navigate } from "react-router"
import { Form, useValues } from "../../shell/Form.tsx"
import { Door } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { site } from "../api.ts"

export const SignInForm = ({ email = "" }: { email?: string | undefined }) => {
  const { values, text } = useValues({ email, password: "" })
  const signIn = useAction(() => site.signIn.signIn({ payload: values }), { inline: true })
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
        Forgotten your password? An admin can give you a link to choose a new one.
      </Text>
    </Door>
  )
}

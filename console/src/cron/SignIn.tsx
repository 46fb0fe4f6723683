import { Button, PasswordInput, TextInput } from "@mantine/core"
import { Form, useValues } from "../shell/Form.tsx"
import { Door } from "../shell/Page.tsx"
import { useAction } from "../shell/requests.ts"
import { Failure } from "../shell/States.tsx"
import { clientFor, type Operator, setOperator } from "./api.ts"

export const SignIn = () => {
  const { values, text } = useValues({ name: "", token: "" })
  const signIn = useAction((operator: Operator) => clientFor(() => operator).jobs.overview({ query: { limit: 0 } }), {
    inline: true,
    onSuccess: (_, operator) => setOperator(operator),
  })
  return (
    <Door title="Cron Control" description="See every job, and step in when one needs you.">
      <Form onSubmit={() => signIn.mutate({ name: values.name.trim(), token: values.token.trim() })}>
        <TextInput
          label="Your name"
          description="The audit trail puts it beside what you do."
          autoComplete="username"
          required
          {...text("name")}
        />
        <PasswordInput
          label="Operator token"
          description="The Worker's CRON_CONTROL_OPERATOR_TOKEN. It is kept until you close this tab."
          autoComplete="current-password"
          required
          {...text("token")}
        />
        <Failure error={signIn.error} />
        <Button type="submit" loading={signIn.isPending}>
          Sign in
        </Button>
      </Form>
    </Door>
  )
}

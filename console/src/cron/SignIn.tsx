import { Button, PasswordInput, TextInput } from "@mantine/core"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { useEffect } from "react"
import { Form, useValues } from "../shell/Form.tsx"
import { Door } from "../shell/Page.tsx"
import { useAction, useRead } from "../shell/requests.ts"
import { Failure } from "../shell/States.tsx"
import { clientFor, type Credentials, setOperator } from "./api.ts"

const operatorWith = (credentials: Credentials) =>
  Effect.map(clientFor(() => credentials).members.me(), (caller) => ({ ...credentials, caller }))

export const SignIn = () => {
  const { values, text } = useValues({ name: "", token: "" })
  // Behind Cloudflare Access the Worker knows the person already.
  const access = useRead(["access"], operatorWith({ name: "", token: "" }), { gcTime: 0 })
  useEffect(() => {
    if (access.data) setOperator(access.data)
  }, [access.data])
  const signIn = useAction(operatorWith, { inline: true, onSuccess: setOperator })
  return (
    <Door title="Cron Control" description="See every job, and step in when one needs you.">
      <Form onSubmit={() => signIn.mutate({ name: values.name.trim(), token: values.token.trim() })}>
        <Failure error={Predicate.isTagged(access.error, "Forbidden") && access.error} />
        <PasswordInput
          label="Your token, or the operator token"
          description="It is kept until you close this tab. If you sign in through Cloudflare Access, reload the page."
          autoComplete="current-password"
          required
          {...text("token")}
        />
        <TextInput
          label="Your name"
          description="Only for the operator token, which is shared."
          autoComplete="username"
          {...text("name")}
        />
        <Failure error={signIn.error} />
        <Button type="submit" loading={signIn.isPending}>
          Sign in
        </Button>
      </Form>
    </Door>
  )
}

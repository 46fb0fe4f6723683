/** The screens that a link or a new site leads to, before anyone is signed in. */
import { Button, PasswordInput, TextInput } from "@mantine/core"
import { useEffect, useRef, useState } from "react"
import { Link, useLocation, useNavigate } from "react-router"
import { Form, useValues } from "../../shell/Form.tsx"
import { Door } from "../../shell/Page.tsx"
import { queryClient, useAction, useRead } from "../../shell/requests.ts"
import { Failure, Loading } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { newPassword } from "./newPassword.ts"
import { Setup } from "./Setup.tsx"

const useFollow = (token: string) => {
  const navigate = useNavigate()
  return useAction(
    (given: { name?: string; password?: string }) => site.signIn.useLink({ payload: { token, ...given } }),
    {
      inline: true,
      onSuccess: () => {
        queryClient.clear()
        return navigate("/", { replace: true })
      },
    },
  )
}

const SignInAtOnce = ({ token }: { token: string }) => {
  const { mutate, error } = useFollow(token)
  const asked = useRef(false)
  useEffect(() => {
    if (!asked.current) mutate({})
    asked.current = true
  }, [mutate])
  return <Door title="Signing you in">{error ? <Failure error={error} /> : <Loading />}</Door>
}

const ChoosePassword = (props: { token: string; invited: boolean; email: string; name: string }) => {
  const { values, text } = useValues({ name: props.name, password: "" })
  const follow = useFollow(props.token)
  return (
    <Door
      title={props.invited ? "Welcome" : "Choose a new password"}
      description={
        props.invited
          ? `You are invited to write for ${location.host}.`
          : "You will be signed out everywhere else, and your passkeys, API tokens and preview links will stop working."
      }
    >
      <Form onSubmit={() => follow.mutate(props.invited ? values : { password: values.password })}>
        <TextInput label="Email" autoComplete="username" readOnly value={props.email} />
        {props.invited && <TextInput label="Your name" autoComplete="name" required {...text("name", follow.error)} />}
        <PasswordInput label="Password" {...newPassword} {...text("password", follow.error)} />
        <Failure error={follow.error} />
        <Button type="submit" loading={follow.isPending}>
          Save and sign in
        </Button>
      </Form>
    </Door>
  )
}

export const Welcome = () => {
  const navigate = useNavigate()
  const given = new URLSearchParams(useLocation().search).get("token")
  const [token, setToken] = useState(given ?? "")
  if (given !== null && given !== token) setToken(given)
  // The secret leaves the address bar and the history at once.
  useEffect(() => void (given !== null && navigate("/link", { replace: true })), [given, navigate])
  const link = useRead(["link", token], site.signIn.readLink({ payload: { token } }), { staleTime: "static" })

  if (link.data === undefined) {
    return (
      <Door title={link.error ? "This link does not work" : "One moment"}>
        {link.error ? (
          <Failure error={token ? link.error : "Open the whole link again, as you were given it."} />
        ) : (
          <Loading />
        )}
        <Button component={Link} to="/" variant="default">
          Go to sign-in
        </Button>
      </Door>
    )
  }
  const { purpose, person } = link.data
  if (person === null) return <Setup token={token} />
  if (purpose === "sign-in") return <SignInAtOnce key={token} token={token} />
  return <ChoosePassword key={token} token={token} invited={purpose === "invitation"} {...person} />
}

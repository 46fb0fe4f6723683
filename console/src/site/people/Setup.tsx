import { Button, Group, PasswordInput, Radio, Stack, Text, TextInput } from "@mantine/core"
import * as Effect from "effect/Effect"
import { useState } from "react"
import { Link, Navigate } from "react-router"
import { Form, useValues } from "../../shell/Form.tsx"
import { Door } from "../../shell/Page.tsx"
import { queryClient, useAction, useRead } from "../../shell/requests.ts"
import { Failure } from "../../shell/States.tsx"
import { localZone } from "../../shell/Time.tsx"
import { site } from "../api.ts"
import { LiveRun } from "../LiveRun.tsx"
import { newPassword } from "./newPassword.ts"

const Admin = ({ token, onDone }: { token: string | undefined; onDone: () => void }) => {
  const { values, text } = useValues({ token: token ?? "", name: "", email: "", password: "" })
  const setUp = useAction(() => site.signIn.setUp({ payload: { ...values, token: values.token.trim() } }), {
    inline: true,
    onSuccess: onDone,
  })
  return (
    <Door title="Welcome to Pawl" description="Step 1 of 2. Make the first admin, which is you.">
      <Form onSubmit={() => setUp.mutate()}>
        {token === undefined && (
          <PasswordInput
            label="Admin token"
            description="The Worker's secret SITE_ADMIN_TOKEN, made when it was deployed. It shows that the site is yours."
            autoComplete="off"
            required
            {...text("token", setUp.error)}
          />
        )}
        <TextInput label="Your name" autoComplete="name" required {...text("name", setUp.error)} />
        <TextInput label="Email" inputMode="email" autoComplete="username" required {...text("email", setUp.error)} />
        <PasswordInput label="Password" {...newPassword} {...text("password", setUp.error)} />
        <Failure error={setUp.error} />
        <Button type="submit" loading={setUp.isPending}>
          Continue
        </Button>
      </Form>
    </Door>
  )
}

const starts = [
  ["blank", "A blank site", "Posts and pages, with nothing in them yet."],
  [
    "example",
    "The example site",
    "The Royal Society of Pheasant Patissiers: posts, recipes and pictures to try things on.",
  ],
] as const

const Seeding = ({ runId }: { runId: string }) => {
  const [ended, setEnded] = useState(false)
  return (
    <Door title="Adding the example site" description="This goes on even if you close the tab.">
      <LiveRun id={runId} onEnd={() => setEnded(true)} />
      <Button component={Link} to="/" replace variant={ended ? "filled" : "default"}>
        Open the console
      </Button>
    </Door>
  )
}

const Site = () => {
  const { values, text, set } = useValues({ title: "", start: "blank" })
  const finish = useAction(
    Effect.fnUntraced(function* () {
      const title = values.title.trim()
      yield* site.settings.save({ query: {}, payload: { timeZone: localZone, ...(title && { title }) } })
      return values.start === "example" ? yield* site.exampleSite.seed() : undefined
    }),
    { inline: true },
  )
  // A site that was restored from a backup has its name and its content already.
  const existing = useRead(["has content"], site.documents.list({ query: { limit: 1 } }), { staleTime: "static" })
  if (finish.data) return <Seeding runId={finish.data.runId} />
  if (finish.isSuccess || existing.data?.documents.length) return <Navigate to="/" replace />
  return (
    <Door title="Your site" description="Step 2 of 2. All of this can be changed later.">
      <Form onSubmit={() => finish.mutate()}>
        <TextInput label="Site title" required={values.start === "blank"} autoFocus {...text("title", finish.error)} />
        <Radio.Group label="Start with" value={values.start} onChange={(start) => set({ start })}>
          <Stack gap="xs">
            {starts.map(([value, label, description]) => (
              <Radio.Card key={value} value={value} p="sm">
                <Group wrap="nowrap" align="start" gap="sm">
                  <Radio.Indicator />
                  <div>
                    <Text size="sm" fw={550}>
                      {label}
                    </Text>
                    <Text size="xs" c="dimmed">
                      {description}
                    </Text>
                  </div>
                </Group>
              </Radio.Card>
            ))}
          </Stack>
        </Radio.Group>
        <Failure error={finish.error} />
        <Button type="submit" loading={finish.isPending}>
          Finish
        </Button>
      </Form>
    </Door>
  )
}

/** `token` is that of a setup link, which stands in for the admin token. */
export const Setup = ({ token }: { token?: string }) => {
  const [hasAdmin, setHasAdmin] = useState(false)
  const setup = useRead(["setup at first"], site.signIn.needsSetup(), { staleTime: "static", gcTime: 0 })
  if (hasAdmin) return <Site />
  if (setup.data?.needed === false) return <Navigate to="/" replace />
  const onDone = () => {
    queryClient.removeQueries({ type: "inactive" })
    setHasAdmin(true)
  }
  return <Admin token={token} onDone={onDone} />
}

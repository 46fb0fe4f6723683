import { Button, Group, Text } from "@mantine/core"
import { useState } from "react"
import { useSearchParams } from "react-router"
import { rolePermissions } from "../../../../src/services/site/Access.ts"
import { type Client, idleDays } from "../../../../src/services/site/agents/OAuth.ts"
import { agentPermissions } from "../../../../src/services/site/api/ConsentApi.ts"
import { Notice } from "../../shell/Figures.tsx"
import { Form } from "../../shell/Form.tsx"
import { Page, Section } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Failure, Loading } from "../../shell/States.tsx"
import { site, useMe } from "../api.ts"
import { type Rights, RightsInput } from "./Rights.tsx"

const Source = ({ domain, destination, isLocal }: Client) => (
  <Notice
    tone={domain === null || isLocal ? "warning" : "good"}
    title={isLocal ? `Access goes to an app on this computer (${destination})` : `Access goes to ${destination}`}
  >
    {domain === null ? "The app chose its own name, which nobody has checked." : `The app is described by ${domain}.`}{" "}
    Go on only if you have just asked it to connect.
  </Notice>
)

const Question = ({ request, client }: { request: string; client: Client }) => {
  const me = useMe()
  const [rights, setRights] = useState<Rights>({ permissions: rolePermissions.contributor })
  const decide = useAction((allow: Rights | null) => site.consent.decide({ payload: { request, allow } }), {
    inline: true,
    onSuccess: ({ redirectTo }) => location.replace(redirectTo),
  })
  if (decide.isSuccess) return <Text>Going back to the app. You can close this tab.</Text>
  return (
    <>
      <Source {...client} />
      <Section
        title={`It will act for you, ${me.name}`}
        description={`Its drafts gather in a release for a person to review, and history names it beside you. Its access ends when you revoke it under API tokens, or after ${idleDays} days without use.`}
      >
        <Form onSubmit={() => decide.mutate(rights)}>
          <RightsInput
            offered={agentPermissions.filter((one) => me.permissions.includes(one))}
            value={rights}
            onChange={setRights}
          />
          <Failure error={decide.error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" disabled={decide.isPending} onClick={() => decide.mutate(null)}>
              Refuse
            </Button>
            <Button type="submit" disabled={rights.permissions.length === 0} loading={decide.isPending}>
              Allow
            </Button>
          </Group>
        </Form>
      </Section>
    </>
  )
}

/** Where an OAuth client sends a person. */
export default function Consent() {
  const request = useSearchParams()[0].get("request") ?? ""
  const { data: client, error } = useRead(["consent", request], site.consent.client({ query: { request } }), {
    staleTime: "static",
  })
  return (
    <Page narrow title={client ? `Connect “${client.name}”?` : "Connect an agent"}>
      {client ? (
        <Question key={request} request={request} client={client} />
      ) : error ? (
        <Failure error={error} />
      ) : (
        <Loading />
      )}
    </Page>
  )
}

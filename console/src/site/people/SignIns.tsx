import { Button, Group } from "@mantine/core"
import type { SignInDetail } from "../../../../src/services/site/api/AccountApi.ts"
import { Section } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { formatDay, Time } from "../../shell/Time.tsx"
import { site } from "../api.ts"
import { Entry } from "./Entry.tsx"

const methods = { password: "a password", passkey: "a passkey", local: "a link" }

const Row = ({ id, device, address, method, createdAt, usedAt, current }: SignInDetail) => {
  const end = useAction(() => site.account.endSignIn({ params: { id } }), { done: `${device} is signed out.` })
  return (
    <Entry
      title={current ? `${device} (this one)` : device}
      action={!current && "Sign out"}
      onAction={() => end.mutate()}
    >
      Signed in {formatDay(createdAt)} with {methods[method]}
      {address && ` from ${address}`}
      {!current && (
        <>
          {" "}
          · used <Time at={usedAt} />
        </>
      )}
    </Entry>
  )
}

export const SignIns = () => {
  const endOthers = useAction(() => site.account.endOtherSignIns(), { done: "You are signed out everywhere else." })
  return (
    <Section title="Where you are signed in" description="If you do not know one of these, change your password too.">
      <Loaded query={useRead(["sign-ins"], site.account.signIns())}>
        {({ signIns }) => (
          <>
            {signIns.map((signIn) => (
              <Row key={signIn.id} {...signIn} />
            ))}
            {signIns.length > 1 && (
              <Group>
                <Button variant="default" loading={endOthers.isPending} onClick={() => endOthers.mutate()}>
                  Sign out everywhere else
                </Button>
              </Group>
            )}
          </>
        )}
      </Loaded>
    </Section>
  )
}

import { Button, Menu, Modal, Text } from "@mantine/core"
import * as Predicate from "effect/Predicate"
import { ArrowUpRight, FileText, KeyRound, Lock, UserRound } from "lucide-react"
import { useState } from "react"
import { Link, Outlet, useMatches } from "react-router"
import { permissions } from "../../../src/services/site/Access.ts"
import { Frame } from "../shell/Frame.tsx"
import { Door, Page } from "../shell/Page.tsx"
import { notifyFailure, send, useRead } from "../shell/requests.ts"
import { destinationsOf } from "../shell/screens.tsx"
import { Empty, Failure } from "../shell/States.tsx"
import { MeContext, meKey, site, useCan, useCollections, useMe, useSettings } from "./api.ts"
import { AddPasskey } from "./people/Passkeys.tsx"
import { Unsent } from "./editor/Unsent.tsx"
import { SignIn, SignInForm } from "./people/SignIn.tsx"
import { screens, type SiteScreen } from "./screens.ts"

// Loading the page anew leaves nothing of this person's in memory.
const signOut = () => void send(site.signIn.signOut()).then(() => location.reload(), notifyFailure)

const Workspace = () => {
  const can = useCan()
  const collections = useCollections().data ?? []
  const { needs } = (useMatches().at(-1)?.handle ?? {}) as Partial<SiteScreen>
  const destinations = [
    ...collections
      .toSorted((a, b) => Number(b.id === "posts") - Number(a.id === "posts"))
      .map(({ id, label }) => ({ to: `/content/${id}`, group: "Content", label, icon: FileText })),
    ...destinationsOf(screens.filter((screen) => screen.needs === undefined || can(screen.needs))),
  ].toSorted((a, b) => Number(b.group === "") - Number(a.group === ""))
  return (
    <Frame
      title={useSettings().data?.title ?? ""}
      destinations={destinations}
      person={useMe().name}
      onSignOut={signOut}
      footer={
        <a className="sidebar-link" href="/" target="_blank">
          <ArrowUpRight />
          View the site
        </a>
      }
      menu={
        <>
          <Menu.Item component={Link} to="/account" leftSection={<UserRound />}>
            Your account
          </Menu.Item>
          <Menu.Item component={Link} to="/tokens" leftSection={<KeyRound />}>
            API tokens
          </Menu.Item>
        </>
      }
    >
      <Unsent />
      {needs === undefined || can(needs) ? (
        <Outlet />
      ) : (
        <Page title="Not for your role">
          <Empty icon={Lock} title="An admin can change your role" description={`You may not ${permissions[needs]}.`} />
        </Page>
      )}
    </Frame>
  )
}

/** When a sign-in expires, the screen stays as it is under a dialog, so that nothing typed into it is lost. */
export const Console = () => {
  const me = useRead(meKey, site.people.me())
  const signedOut = Predicate.isTagged(me.error, "Unauthorized")
  const mustAddPasskey = !signedOut && me.data?.mustAddPasskey === true
  const [hasEntered, setEntered] = useState(false)
  if (me.data !== undefined && !me.data.mustAddPasskey && !hasEntered) setEntered(true)
  if (me.data === undefined) {
    // A refresh clears the error of a query without data, which must not clear the form.
    if (me.errorUpdateCount === 0) return null
    return me.error === null || signedOut ? (
      <SignIn />
    ) : (
      <Door title="The site did not answer">
        <Failure error={me.error} retry={me.refetch} />
      </Door>
    )
  }
  return (
    <MeContext value={me.data}>
      {hasEntered && <Workspace key={me.data.id} />}
      <Modal
        opened={mustAddPasskey}
        onClose={() => {}}
        withCloseButton={false}
        title="Add a passkey to go on"
        zIndex={300}
      >
        <Text size="sm" c="dimmed" mb="md">
          This site requires a passkey. From now on you sign in with it, and not with your password.
        </Text>
        <AddPasskey email={me.data.person?.email} />
        <Button variant="subtle" color="gray" fullWidth mt="xs" onClick={signOut}>
          Sign out
        </Button>
      </Modal>
      <Modal opened={signedOut} onClose={() => {}} withCloseButton={false} title="Sign in again" zIndex={300}>
        <Text size="sm" c="dimmed" mb="md">
          Your sign-in has ended. What you typed is still here.
        </Text>
        <SignInForm email={me.data.person?.email} />
        <Button variant="subtle" color="gray" fullWidth mt="xs" onClick={() => location.reload()}>
          Use another account
        </Button>
      </Modal>
    </MeContext>
  )
}

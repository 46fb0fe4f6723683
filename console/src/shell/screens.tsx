import { Button } from "@mantine/core"
import { useWindowEvent } from "@mantine/hooks"
import { CloudOff, Compass, type LucideIcon } from "lucide-react"
import type { ComponentType } from "react"
import { Link, type RouteObject, useRouteError } from "react-router"
import { Page } from "./Page.tsx"
import { notifyFailure } from "./requests.ts"
import { Empty, Failure } from "./States.tsx"

export interface Screen {
  readonly path: string
  /** Its module's default export is the screen. Each is fetched when first opened. */
  readonly load: () => Promise<{ default: ComponentType }>
  /** The group, label and icon of its place in the navigation, if it has one. */
  readonly nav?: readonly [group: string, label: string, icon: LucideIcon]
}

export interface Destination {
  readonly to: string
  readonly group: string
  readonly label: string
  readonly icon: LucideIcon
}

export const destinationsOf = (screens: ReadonlyArray<Screen>): Array<Destination> =>
  screens.flatMap(({ path, nav }) => (nav ? [{ to: path, group: nav[0], label: nav[1], icon: nav[2] }] : []))

export const Crashed = () => (
  <Page title="This screen could not be shown">
    <Failure error={useRouteError()} retry={() => location.reload()} />
  </Page>
)

/** Browsers remember a failed import until the page is loaded anew. To do that offline would lose the whole console. */
const reloadIfReachable = () =>
  void fetch(location.pathname, { method: "HEAD", cache: "no-store" }).then(
    () => location.reload(),
    () => notifyFailure("There is still no connection."),
  )

const NotLoaded = () => {
  useWindowEvent("online", reloadIfReachable)
  return (
    <Page title="This screen could not be loaded">
      <Empty icon={CloudOff} title="Check your connection" description="The screens that you have opened still work.">
        <Button variant="default" onClick={reloadIfReachable}>
          Try again
        </Button>
      </Empty>
    </Page>
  )
}

const Missing = () => (
  <Page title="Not found">
    <Empty icon={Compass} title="There is no screen at this address">
      <Button component={Link} to="/" variant="default">
        Go to the start
      </Button>
    </Empty>
  </Page>
)

/** Each route's `handle` is its screen. */
export const routesOf = (screens: ReadonlyArray<Screen>): Array<RouteObject> => [
  ...screens.map((screen) => ({
    path: screen.path,
    handle: screen,
    errorElement: <Crashed />,
    lazy: () =>
      screen.load().then(
        (module) => ({ Component: module.default }),
        (error) => {
          console.error(error)
          return { Component: NotLoaded }
        },
      ),
  })),
  { path: "*", element: <Missing /> },
]

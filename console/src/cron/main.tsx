import "./cron.css"
import { useEffect } from "react"
import { Navigate, Outlet, useLocation } from "react-router"
import { closeDialog } from "../shell/Dialog.tsx"
import { Frame } from "../shell/Frame.tsx"
import { mount } from "../shell/mount.tsx"
import { destinationsOf, routesOf } from "../shell/screens.tsx"
import { hasRole, type Operator, setOperator, useOperator } from "./api.ts"
import { screens } from "./screens.ts"
import { SignIn } from "./SignIn.tsx"

const signOut = ({ token }: Operator): void => {
  setOperator(null)
  if (token === "") location.assign("/cdn-cgi/access/logout")
}

const Console = () => {
  const operator = useOperator()
  const { pathname } = useLocation()
  // A dialog is about the screen that opened it, and would otherwise stay open over another job.
  useEffect(() => closeDialog, [pathname, operator])
  if (operator === null) return <SignIn />
  return (
    <Frame
      title="Cron Control"
      destinations={destinationsOf(screens).filter(({ to }) => to !== "/team" || hasRole("admin"))}
      person={operator.caller.name.replace(" (operator token)", "")}
      onSignOut={() => signOut(operator)}
    >
      <Outlet key={pathname} />
    </Frame>
  )
}

const start = { index: true, element: <Navigate to="/jobs" replace /> }

mount([{ element: <Console />, children: [start, ...routesOf(screens)] }])

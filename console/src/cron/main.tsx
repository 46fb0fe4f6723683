import { Navigate, Outlet } from "react-router"
import { Frame } from "../shell/Frame.tsx"
import { mount } from "../shell/mount.tsx"
import { destinationsOf, routesOf } from "../shell/screens.tsx"
import { setOperator, useOperator } from "./api.ts"
import { screens } from "./screens.ts"
import { SignIn } from "./SignIn.tsx"

const Console = () => {
  const operator = useOperator()
  if (operator === null) return <SignIn />
  return (
    <Frame
      title="Cron Control"
      destinations={destinationsOf(screens)}
      person={operator.name}
      onSignOut={() => setOperator(null)}
    >
      <Outlet />
    </Frame>
  )
}

const start = { index: true, element: <Navigate to="/jobs" replace /> }

mount([{ element: <Console />, children: [start, ...routesOf(screens)] }])

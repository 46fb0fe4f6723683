import "@fontsource-variable/inter/wght.css"
import "@fontsource-variable/newsreader/wght.css"
import "@mantine/core/styles.css"
import "@mantine/notifications/styles.css"
import "./shell.css"
import { MantineProvider } from "@mantine/core"
import { ModalsProvider } from "@mantine/modals"
import { Notifications } from "@mantine/notifications"
import { QueryClientProvider } from "@tanstack/react-query"
import { StrictMode } from "react"
import { createRoot } from "react-dom/client"
import { createHashRouter, Outlet, type RouteObject, ScrollRestoration } from "react-router"
import { RouterProvider } from "react-router/dom"
import { queryClient } from "./requests.ts"
import { Crashed } from "./screens.tsx"
import { Loading } from "./States.tsx"
import { cssVariables, theme } from "./theme.ts"

const root = (
  <ModalsProvider>
    <Notifications position="bottom-center" limit={3} />
    <Outlet />
    <ScrollRestoration />
  </ModalsProvider>
)

/** Routes live in the fragment, which browsers never send: one static page serves them all. */
export const mount = (children: Array<RouteObject>): void => {
  const router = createHashRouter([
    { element: root, errorElement: <Crashed />, hydrateFallbackElement: <Loading />, children },
  ])
  createRoot(document.getElementById("console")!).render(
    <StrictMode>
      <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
        <QueryClientProvider client={queryClient}>
          <RouterProvider router={router} />
        </QueryClientProvider>
      </MantineProvider>
    </StrictMode>,
  )
}

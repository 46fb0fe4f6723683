import { mount } from "../shell/mount.tsx"
import { routesOf } from "../shell/screens.tsx"
import { Console } from "./Console.tsx"
import { Setup } from "./people/Setup.tsx"
import { Welcome } from "./people/Welcome.tsx"
import { screens } from "./screens.ts"

mount([
  { path: "/link", element: <Welcome /> },
  { path: "/setup", element: <Setup /> },
  { element: <Console />, children: routesOf(screens) },
])

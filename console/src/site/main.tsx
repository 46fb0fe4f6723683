import { mount } from "../shell/mount.tsx"
import { routesOf } from "../shell/screens.tsx"
import { Console } from "./Console.tsx"
import { screens } from "./screens.ts"

mount([{ element: <Console />, children: routesOf(screens) }])

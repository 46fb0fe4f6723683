import type { Permission } from "../../../src/services/site/Access.ts"
import type { Screen } from "../shell/screens.tsx"

export interface SiteScreen extends Screen {
  /** Without it, the screen is neither listed nor shown. */
  readonly needs?: Permission
}

/** One line for each screen, in the order of the navigation. The groups are Content, Site and Operations. */
export const screens: ReadonlyArray<SiteScreen> = [{ path: "/account", load: () => import("./people/Account.tsx") }]

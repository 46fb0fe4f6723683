import { Activity, ArrowLeftRight, ScrollText, TriangleAlert, Users, Wrench } from "lucide-react"
import type { Screen } from "../shell/screens.tsx"

/** One line for each screen, in the order of the navigation. */
export const screens: ReadonlyArray<Screen> = [
  { path: "/jobs", load: () => import("./jobs/Overview.tsx"), nav: ["On call", "Jobs", Activity] },
  { path: "/jobs/:job", load: () => import("./jobs/Job.tsx") },
  { path: "/faults", load: () => import("./faults/Faults.tsx"), nav: ["On call", "Faults", TriangleAlert] },
  { path: "/maintenance", load: () => import("./Maintenance.tsx"), nav: ["On call", "Maintenance", Wrench] },
  { path: "/audit", load: () => import("./Audit.tsx"), nav: ["On call", "Audit trail", ScrollText] },
  { path: "/team", load: () => import("./Team.tsx"), nav: ["On call", "Team", Users] },
  { path: "/handover", load: () => import("./move/Shadow.tsx"), nav: ["From Vercel", "Handover", ArrowLeftRight] },
  { path: "/handover/:job", load: () => import("./move/Handover.tsx") },
]

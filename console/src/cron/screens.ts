import { Activity, ArrowLeftRight, ScrollText } from "lucide-react"
import type { Screen } from "../shell/screens.tsx"

/** One line for each screen, in the order of the navigation. */
export const screens: ReadonlyArray<Screen> = [
  { path: "/jobs", load: () => import("./jobs/Overview.tsx"), nav: ["On call", "Jobs", Activity] },
  { path: "/jobs/:job", load: () => import("./jobs/Job.tsx") },
  { path: "/audit", load: () => import("./Audit.tsx"), nav: ["On call", "Audit trail", ScrollText] },
  { path: "/handover", load: () => import("./move/Shadow.tsx"), nav: ["From Vercel", "Handover", ArrowLeftRight] },
  { path: "/handover/:job", load: () => import("./move/Handover.tsx") },
]

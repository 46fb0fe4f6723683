import type { ShadowJob } from "../../../../src/services/cron/api/Views.ts"
import type { Tone } from "../../shell/Figures.tsx"

/** Worst first. */
export const verdicts = {
  drift: { tone: "critical", label: "The schedules differ" },
  silent: { tone: "critical", label: "No call was admitted" },
  gaps: { tone: "warning", label: "Some slots had no admitted call" },
  match: { tone: "good", label: "The calls match" },
  waiting: { tone: "notice", label: "No slot was due yet" },
  "handed-over": { tone: "good", label: "Handed over" },
} as const satisfies Record<ShadowJob["verdict"], { tone: Tone; label: string }>

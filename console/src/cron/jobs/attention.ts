import type { Attention } from "../../../../src/services/cron/api/Views.ts"

/** For each kind: what has happened, what the button says, and the screen that it leads to. */
export const attentionWords = {
  unresolved: ["A run is unresolved", "Resolve", "jobs"],
  unguarded: ["The route answered without the fence", "Run the doctor", "handover"],
  breaker: ["The breaker is open", "See why", "jobs"],
  unscheduled: ["Nothing schedules this job", "Roll back", "handover"],
  unknown: ["A run's outcome is unknown", "See why", "jobs"],
  failed: ["A run failed", "See why", "jobs"],
  missed: ["Slots were missed", "See why", "jobs"],
  stopped: ["Stopped", "Open", "jobs"],
  handover: ["A handover is under way", "Go on", "handover"],
  rollback: ["A rollback is under way", "Go on", "handover"],
} as const satisfies Record<Attention["kind"], readonly [string, string, string]>

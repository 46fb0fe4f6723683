import { menu } from "../menu.ts"

export const cron = menu("cron", "Watch and steer scheduled jobs", {
  // One line per command, as in: next: async () => (await import("./next.ts")).next,
  import: async () => (await import("./importJobs.ts")).importCommand,
})

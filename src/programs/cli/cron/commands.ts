import { menu } from "../menu.ts"

export const cron = menu("cron", "Watch and steer scheduled jobs", {
  status: async () => (await import("./status.ts")).status,
  history: async () => (await import("./history.ts")).history,
  faults: async () => (await import("./faults.ts")).faults,
  run: async () => (await import("./run.ts")).run,
  backfill: async () => (await import("./run.ts")).backfill,
  cancel: async () => (await import("./run.ts")).cancel,
  put: async () => (await import("./put.ts")).put,
  delete: async () => (await import("./stop.ts")).deleteJobs,
  stop: async () => (await import("./stop.ts")).stop,
  resume: async () => (await import("./stop.ts")).resume,
  maintenance: async () => (await import("./maintenance.ts")).maintenance,
  resolve: async () => (await import("./resolve.ts")).resolve,
  audit: async () => (await import("./history.ts")).audit,
  tokens: async () => (await import("./members.ts")).tokens,
  people: async () => (await import("./members.ts")).people,
  next: async () => (await import("./next.ts")).next,
  import: async () => (await import("./importJobs.ts")).importCommand,
  check: async () => (await import("./check.ts")).check,

  fence: async () => (await import("./fence.ts")).fence,
  exec: async () => (await import("./exec.ts")).exec,
  doctor: async () => (await import("./doctor.ts")).doctor,
  shadow: async () => (await import("./doctor.ts")).shadow,
  handover: async () => (await import("./handover.ts")).handover,
  rollback: async () => (await import("./handover.ts")).rollback,
})

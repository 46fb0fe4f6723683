import { menu } from "../menu.ts"

export const site = menu("site", "Import, back up and look after the site", {
  // One line per command, as in: backup: async () => (await import("./backup.ts")).backup,
  backup: async () => (await import("./backup.ts")).backup,
  backups: async () => (await import("./backup.ts")).backups,
  restore: async () => (await import("./restore.ts")).restore,
  clear: async () => (await import("./restore.ts")).clear,
  prune: async () => (await import("./prune.ts")).prune,
  sweep: async () => (await import("./prune.ts")).sweep,
  export: async () => (await import("./exportSite.ts")).exportCommand,
  health: async () => (await import("./health.ts")).health,
  import: async () => (await import("./importSite.ts")).importCommand,
  "migrate-field": async () => (await import("./migrateField.ts")).migrateField,
  rewind: async () => (await import("./rewind.ts")).rewind,
  people: async () => (await import("./people.ts")).people,
  "recover-admin": async () => (await import("./people.ts")).recoverAdmin,
  reindex: async () => (await import("./reindex.ts")).reindex,
  runs: async () => (await import("./runs.ts")).runs,
  seed: async () => (await import("./seed.ts")).seed,
  timeline: async () => (await import("./timeline.ts")).timeline,
  tokens: async () => (await import("./tokens.ts")).tokens,
})

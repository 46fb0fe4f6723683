/** What holds back many jobs at once. The root shard decides it, and every other shard keeps a copy. */
import * as Schema from "effect/Schema"
import { Instant } from "../platform/Instant.ts"
import type { Stop } from "./JobState.ts"

export const CatchUp = Schema.Literals(["none", "latest", "all"])

export const MaintenanceWindow = Schema.Struct({
  id: Schema.String,
  app: Schema.NullOr(Schema.String).annotate({ description: "Null for every app." }),
  job: Schema.NullOr(Schema.String).annotate({ description: "Null for every job of the app." }),
  from: Instant,
  until: Instant.annotate({ description: "A slot at this time runs." }),
  catchUp: CatchUp.annotate({ description: "Which of the skipped slots are backfilled when it ends." }),
  note: Schema.NullOr(Schema.String),
  by: Schema.String,
})
export type MaintenanceWindow = typeof MaintenanceWindow.Type

export interface Holds {
  /** A shard takes only a copy that is newer than its own. */
  readonly version: number
  /** Those that have lately ended too, since a job may not yet have recorded the slots that they skipped. */
  readonly windows: ReadonlyArray<MaintenanceWindow>
  /** The stops of every job, with which a new job starts. Under each source, by app or `*`. Null exempts an app. */
  readonly stops: Readonly<Partial<Record<"file" | "api", Readonly<Record<string, Stop | null>>>>>
  /** The idempotency keys of the last requests that set or lifted those stops, oldest first. */
  readonly keys?: ReadonlyArray<string>
  /** When another ledger's backup was last restored. That ledger may have sent single calls which its backup lacks. */
  readonly restoredAt?: number
}

export const noHolds: Holds = { version: 0, windows: [], stops: {} }

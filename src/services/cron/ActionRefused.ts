import * as Schema from "effect/Schema"

export const ActionRefusal = Schema.Literals([
  "unresolved-run",
  "running",
  "operation-mismatch",
  "not-stopped",
  "draining",
  "stopped",
  "maintenance",
  "owner",
  "not-active",
  "too-many",
  "in-file",
  "run-time",
  "single-call",
  "too-late",
  "invalid",
  "changed",
  "forbidden",
])
export type ActionRefusal = typeof ActionRefusal.Type

/** `message` states the fact. Each front end adds its own advice, by `reason`. */
export class ActionRefused extends Schema.TaggedError<ActionRefused>()(
  "Conflict",
  { job: Schema.String, reason: ActionRefusal, message: Schema.String },
  { httpApiStatus: 409 },
) {}

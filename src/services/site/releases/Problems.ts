/** What is wrong with a release, or with undoing it, as people are told. */
import * as Schema from "effect/Schema"
import { PendingType } from "../model/Release.ts"

export const PartType = Schema.Literals(["document", ...PendingType.literals])
export type PartType = typeof PartType.Type

/** One of the things that a release changes. */
export const Part = Schema.Struct({ type: PartType, id: Schema.String, label: Schema.String })
export type Part = typeof Part.Type

/** Each kind, and whether it keeps the release from going live. */
export const problemKinds = {
  incomplete: true,
  "address-taken": true,
  "not-approved": true,
  overtaken: true,
  trashed: true,
  missing: true,
  loop: true,
  "not-live": false,
  clash: false,
  /** Found once the release is live. An undo leaves such a part as it is. */
  "changed-since": false,
} as const

export type ProblemKind = keyof typeof problemKinds

export const ReleaseProblem = Schema.Struct({
  ...Part.fields,
  kind: Schema.Literals(Object.keys(problemKinds) as Array<ProblemKind>),
  blocks: Schema.Boolean,
  message: Schema.String,
})
export type ReleaseProblem = typeof ReleaseProblem.Type

export const problemWith = ({ type, id, label }: Part, kind: ProblemKind, message: string): ReleaseProblem => ({
  type,
  id,
  label,
  kind,
  blocks: problemKinds[kind],
  message,
})

export const problemLine = ({ type, label, message }: ReleaseProblem): string =>
  `${type === "document" ? `"${label}"` : `The ${type} ${label}`}: ${message}`

export const maxProblems = 200

/** Nothing of the release went live. */
export class ReleaseRefused extends Schema.TaggedError<ReleaseRefused>()(
  "ReleaseRefused",
  { message: Schema.String, problems: Schema.Array(ReleaseProblem) },
  { httpApiStatus: 409 },
) {}

export const UndoReport = Schema.Struct({
  /** How many changes were taken back. */
  undone: Schema.Int,
  /** What was left as it is: the first `maxProblems` of `count`. */
  kept: Schema.Struct({ count: Schema.Int, items: Schema.Array(ReleaseProblem) }),
})
export type UndoReport = typeof UndoReport.Type

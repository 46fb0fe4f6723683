/**
 * What lies behind a refusal or a finding, as data, for a front end that has advice or other words for its readers.
 * The sentence beside it is written where it is raised, and names no command or flag.
 */
import * as Schema from "effect/Schema"

const text = Schema.String

export const Reason = Schema.TaggedUnion({
  /** `problem` reads well beside the input, which people know as `label` if it has one. */
  Invalid: { problem: text, label: Schema.optionalKey(text) },
  Missing: { noun: text, id: text },
  Changed: { noun: text, seen: Schema.Int, version: Schema.Int },
  SignInAgain: {},
  SiteNotEmpty: {},
  NotAPackage: {},
  Unsigned: {},
  Untrusted: { key: text },
  NotGranted: { plugin: text },
  SettingUnset: { plugin: text, setting: text },
  EventsFailed: { plugin: text },
  RunInTrouble: { runId: text },
  WorkflowOverdue: { workflow: text },
  FilesMissing: { example: text },
  NoOutsideCopy: {},
  RestoreUnfinished: {},
  LeftClosed: { runId: text },
})
export type Reason = typeof Reason.Type

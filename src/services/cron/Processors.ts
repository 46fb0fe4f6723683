/** The app's routes, and the ways in which a call to one can go wrong. */
import * as Schema from "effect/Schema"
import { Run, SkipReason } from "./Run.ts"

const text = Schema.optionalKey(Schema.Struct({ output: Run.fields.output, report: Run.fields.report }))

/** The request may have been acted on. Sending it again could run the job twice. */
export class OutcomeUnknown extends Schema.TaggedError<OutcomeUnknown>()("OutcomeUnknown", {
  cause: Schema.String,
  text,
}) {}

export class ProcessorFailed extends Schema.TaggedError<ProcessorFailed>()("ProcessorFailed", {
  cause: Schema.String,
  mayHaveRun: Schema.Boolean,
  /** Whether trying again could help. */
  transient: Schema.Boolean,
  retryAt: Schema.optional(Schema.Finite),
  text,
}) {}

/** The fence asked the gate, and the gate said no. */
export class Refused extends Schema.TaggedError<Refused>()("Refused", { reason: SkipReason }) {}

/** A fenced app said 2xx without this call's receipt: the route may be running with no fence, or not at all. */
export class Unguarded extends Schema.TaggedError<Unguarded>()("Unguarded", { cause: Schema.String }) {}

export type CallError = OutcomeUnknown | ProcessorFailed | Refused | Unguarded

/**
 * D1 has no transactions, only batches. So a store that changes something returns a `Write`, a description of the
 * change, and a program makes writes from several stores atomic by running them as one batch.
 */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Statement } from "effect/sql/Statement"
import type { StorageError } from "./StorageError.ts"

/** Made by a store, opaque to programs. It may hold guards, each of which can abort the whole batch. */
export type Write = ReadonlyArray<Statement<unknown>>

/** A condition of the batch did not hold, and nothing was written. */
export class GuardFailed extends Schema.TaggedError<GuardFailed>()("GuardFailed", {
  guard: Schema.String,
  detail: Schema.String,
}) {
  readonly transient = true

  override get message(): string {
    return `The guard "${this.guard}" refused the write: ${this.detail}`
  }
}

export class Batch extends Context.Service<
  Batch,
  {
    /** All of the writes, in order, or none. One round trip. Inside a step, they go behind its guard. */
    write(...writes: ReadonlyArray<Write>): Effect.Effect<void, GuardFailed | StorageError>
  }
>()("pawl/platform/Batch") {}

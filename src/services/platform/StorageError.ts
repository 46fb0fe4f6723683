import * as Schema from "effect/Schema"
import { messageOf } from "../../lib/platform/ErrorMessage.ts"

/** D1, R2 or an object's storage did not answer. A write may or may not have happened. */
export class StorageError extends Schema.TaggedError<StorageError>()("StorageError", {
  store: Schema.Literals(["database", "blobs", "object"]),
  cause: Schema.Defect(),
}) {
  readonly transient = true

  override get message(): string {
    return `The ${this.store} did not answer: ${messageOf(this.cause)}`
  }
}

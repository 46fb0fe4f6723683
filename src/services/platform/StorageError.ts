import * as Schema from "effect/Schema"

/** D1, R2 or an object's storage did not answer. A write may or may not have happened. */
export class StorageError extends Schema.TaggedError<StorageError>()("StorageError", {
  store: Schema.Literals(["database", "blobs", "object"]),
  cause: Schema.Defect(),
}) {
  override get message(): string {
    return `The ${this.store} did not answer: ${this.cause instanceof Error ? this.cause.message : String(this.cause)}`
  }
}

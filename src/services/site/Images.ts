import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

/** The Worker has no Images binding, the account's allowance is spent, or the picture was refused. */
export class NotResized extends Schema.TaggedError<NotResized>()("NotResized", { cause: Schema.Defect() }) {
  override get message(): string {
    return `A photo was not resized: ${String(this.cause)}`
  }
}

export const resizedType = "image/webp"

export class Images extends Context.Service<
  Images,
  {
    /** An upright copy, as `resizedType`. */
    resize(photo: ReadableStream<Uint8Array>, width: number): Effect.Effect<Uint8Array, NotResized>
  }
>()("pawl/site/Images") {}

import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Images, NotResized } from "../../../services/site/Images.ts"

/** As a Worker without the binding: every photo is served at its own size. */
export const layer: Layer.Layer<Images> = Layer.succeed(Images, {
  resize: () => Effect.fail(new NotResized({ cause: "there is no Images binding in memory" })),
})

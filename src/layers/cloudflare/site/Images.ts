import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Images, NotResized, resizedType } from "../../../services/site/Images.ts"

export const layer = (binding: ImagesBinding | undefined): Layer.Layer<Images> =>
  Layer.succeed(Images, {
    resize: (photo, width) =>
      binding === undefined
        ? Effect.fail(new NotResized({ cause: "the Worker has no IMAGES binding" }))
        : Effect.tryPromise({
            try: async () => {
              const scaled = binding.input(photo).transform({ width, fit: "scale-down" })
              return (await scaled.output({ format: resizedType, quality: 82 })).response().bytes()
            },
            catch: (cause) => new NotResized({ cause }),
          }),
  })

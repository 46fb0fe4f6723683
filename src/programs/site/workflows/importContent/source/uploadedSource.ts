import * as Effect from "effect/Effect"
import { SourceInvalid } from "../../../../../lib/site/sources/Items.ts"
import { openSource, partSizesOf } from "../../../backup/uploads.ts"

export const uploadedSource = Effect.fnUntraced(function* (upload: string) {
  const sizes = yield* partSizesOf({ upload }).pipe(
    Effect.catchTag(["NotFound", "BadRequest"], ({ message }) => new SourceInvalid({ message })),
  )
  const { size, read } = yield* openSource({ upload }, sizes)
  return read(0, size)
})

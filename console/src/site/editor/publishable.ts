import * as Effect from "effect/Effect"
import type { DocumentSummary } from "../../../../src/services/site/api/DocumentsApi.ts"
import { formatTime } from "../../shell/Time.tsx"
import { hasUnsaved } from "./Recovery.ts"

/** For publishing from outside the editor, where the person sees neither the document's words nor its date. */
export const requirePublishable = Effect.fnUntraced(function* ({ id, date }: Pick<DocumentSummary, "id" | "date">) {
  if (yield* Effect.promise(() => hasUnsaved(id))) {
    return yield* Effect.fail(new Error("It has changes in this browser that are not saved yet. Open it first."))
  }
  if (date !== null && date > Date.now()) {
    return yield* Effect.fail(
      new Error(`It is dated ${formatTime(date)}. Open it to schedule it, or to publish it now.`),
    )
  }
})

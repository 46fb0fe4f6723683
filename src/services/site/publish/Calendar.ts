/** All that is planned, and the releases that have gone live. */
import { StorageError } from "../../platform/StorageError.ts"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import * as Effect from "effect/Effect"
import * as Context from "effect/Context"

export const CalendarEntry = Schema.Struct({
  type: Schema.Literals(["document", "release"]),
  id: Schema.String,
  title: Schema.String,
  at: Instant,
  action: Schema.Literals(["publish", "unpublish"]),
  /** A held one waits for a person, for the `reason` given. */
  status: Schema.Literals(["planned", "held", "done"]),
  reason: Schema.NullOr(Schema.String),
})
export type CalendarEntry = typeof CalendarEntry.Type

export class Calendar extends Context.Service<
  Calendar,
  {
    /** In order of time, from `from` up to but not including `to`. Without `from`, nothing that is done. */
    between(
      span: { readonly from?: number; readonly to?: number },
      limit: number,
    ): Effect.Effect<ReadonlyArray<CalendarEntry>, StorageError>
  }
>()("pawl/site/Calendar") {}

/** Who set each schedule of a document or a release, and which ones must wait for a person. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import type { StorageError } from "../../platform/StorageError.ts"
import type { Entity } from "../model/Entity.ts"

export const schedulesListed = 200

/** The soonest `schedulesListed` of `count`. */
export const ScheduleList = Schema.Struct({
  count: Schema.Int,
  schedules: Schema.Array(
    Schema.Struct({
      type: Schema.Literals(["document", "release"]),
      id: Schema.String,
      title: Schema.String,
      at: Instant,
      held: Schema.Boolean,
      by: Schema.String,
    }),
  ),
})
export type ScheduleList = typeof ScheduleList.Type

export type Scheduled = Entity<"document" | "release">

export interface ScheduleFilter {
  /** The id of the person who set it, or of the API token that they set it with. */
  readonly by?: string
  readonly held?: boolean
}

export class Schedules extends Context.Service<
  Schedules,
  {
    list(filter: ScheduleFilter, collections?: ReadonlyArray<string>): Effect.Effect<ScheduleList, StorageError>
    /** Documents that were to come down by `time`. */
    toTakeDown(time: number, limit: number): Effect.Effect<ReadonlyArray<Entity<"document">>, StorageError>
    /** Those whose schedule is not held, though whoever set it may no longer publish them, or it was due by `dueBy`. */
    toHold(
      among: { readonly id?: string; readonly dueBy?: number },
      limit: number,
    ): Effect.Effect<ReadonlyArray<Scheduled & { readonly by: string }>, StorageError>
  }
>()("pawl/site/Schedules") {}

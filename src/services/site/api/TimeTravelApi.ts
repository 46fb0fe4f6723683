import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { Limits } from "../rewind/RestoreVersion.ts"
import { Activity } from "../rewind/Timeline.ts"
import { NextPage, PageSize } from "./Paging.ts"
import { RunAccepted } from "./RunsApi.ts"

const CommitNumber = Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))

/** It needs `to`, `toCommit` or `run`. A run alone is undone as a whole. */
export const RewindRequest = Schema.Struct({
  to: Schema.optionalKey(Instant),
  toCommit: Schema.optionalKey(CommitNumber),
  ...Limits.fields,
  /** From a preview, by default the caller's last one of this rewind. What was changed after it is kept. */
  seen: Schema.optionalKey(CommitNumber),
  dryRun: Schema.optionalKey(Schema.Boolean),
})
export type RewindRequest = typeof RewindRequest.Type

export class TimeTravelApi extends HttpApiGroup.make("timeTravel")
  .add(
    HttpApiEndpoint.get("timeline", "/timeline", {
      query: {
        person: Limits.fields.person,
        token: Limits.fields.token,
        after: Schema.optionalKey(Schema.Int),
        limit: PageSize,
      },
      success: Schema.Struct({ activity: Schema.Array(Activity), next: NextPage }),
    }).annotate(Needs, "read"),
    // The run's result is a RewindReport.
    HttpApiEndpoint.post("rewind", "/rewind", {
      payload: RewindRequest,
      success: RunAccepted,
      error: [NotFound, Conflict],
    }).annotate(Needs, "restore"),
  )
  .middleware(Access)
  .prefix("/api/admin") {}

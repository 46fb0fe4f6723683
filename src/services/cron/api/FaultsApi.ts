/** The slots of all jobs that were missed, failed or stayed unknown, and what can be done about many at once. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { FaultOutcome } from "../Run.ts"
import { Needs, OperatorAuth } from "./Auth.ts"
import { Finding } from "./ControlApi.ts"
import { OperationId } from "./GateApi.ts"
import { BulkResult, Refusal, Unresolved } from "./Views.ts"

const { Array: List, Boolean: Flag, Int, NullOr, optional, optionalKey, String: Text, Struct } = Schema

const text = Text.check(Schema.isMaxLength(2000))

export const maxFaultsPerRequest = 1000

export const FaultFilter = Struct({
  outcome: optional(FaultOutcome),
  app: optional(text),
  job: optional(text),
  prefix: optional(text),
  from: optional(Instant),
  to: optional(Instant),
})
export type FaultFilter = typeof FaultFilter.Type

export const Fault = Struct({
  job: Text,
  app: Text,
  slot: Instant,
  firstSlot: NullOr(Instant).annotate({ description: "Set if this stands for every slot from then to `slot`." }),
  outcome: FaultOutcome,
  cause: NullOr(Text),
  canBackfill: Flag,
  queued: Flag.annotate({ description: "It waits to be sent again." }),
  operation: NullOr(Unresolved).annotate({ description: "Set while unresolved." }),
})
export type Fault = typeof Fault.Type

export const Faults = Struct({
  faults: List(Fault).annotate({ description: "Newest first." }),
  next: NullOr(Text).annotate({ description: "Pass as `after`. A page can be short, or empty, and have a next." }),
})
export type Faults = typeof Faults.Type

export const ChosenSlot = Struct({ job: text, slot: Instant, firstSlot: optionalKey(NullOr(Instant)) })
export type ChosenSlot = typeof ChosenSlot.Type

export const ChosenOperation = Struct({
  job: text,
  id: OperationId,
  revision: optionalKey(text.annotate({ description: "The job's, as you saw it." })),
})
export type ChosenOperation = typeof ChosenOperation.Type

export const Backfilled = Struct({
  slots: Int.annotate({ description: "How many were queued, or in a dry run would be." }),
  jobs: Int,
  leftOut: Int.annotate({ description: "Slots that ran, may have run or are queued." }),
  missing: List(Text),
  refused: List(Refusal),
  next: NullOr(Text).annotate({ description: "Repeat the request with this as `after` until it is null." }),
})
export type Backfilled = typeof Backfilled.Type

export class FaultsApi extends HttpApiGroup.make("faults")
  .add(
    HttpApiEndpoint.get("list", "/faults", {
      query: {
        ...FaultFilter.fields,
        after: optional(text),
        limit: optional(Int.check(Schema.isBetween({ minimum: 1, maximum: maxFaultsPerRequest }))),
      },
      success: Faults,
    })
      .annotate(Needs, { perApp: true })
      .annotate(OpenApi.Summary, "Missed, failed and unknown slots of every job. 100 at a time by default."),
    HttpApiEndpoint.post("backfill", "/backfill", {
      payload: Struct({
        slots: optionalKey(List(ChosenSlot).check(Schema.isMaxLength(maxFaultsPerRequest))),
        filter: optionalKey(FaultFilter.annotate({ description: "In place of `slots`: all that the list has." })),
        after: optionalKey(Text),
        dryRun: optionalKey(Flag),
      }),
      success: Backfilled,
    })
      .annotate(Needs, { perApp: true })
      .annotate(OpenApi.Summary, "Backfill slots of many jobs."),
    HttpApiEndpoint.post("resolve", "/resolve", {
      payload: Struct({
        operations: List(ChosenOperation).check(Schema.isMaxLength(maxFaultsPerRequest)),
        ...Finding.fields,
      }),
      success: BulkResult,
    })
      .annotate(Needs, { perApp: true })
      .annotate(OpenApi.Summary, "Resolve operations of many jobs. One that is refused holds back no other."),
  )
  .middleware(OperatorAuth)
  .prefix("/control") {}

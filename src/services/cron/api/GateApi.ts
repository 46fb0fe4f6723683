/** The gate, as the fence and as an operator reach it. Here alone, slots are epoch milliseconds. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Schema from "effect/Schema"
import { maxOutputBytes, maxReportBytes } from "../../../../fence/src/protocol.ts"
import { Instant } from "../../platform/Instant.ts"
import { NotFound } from "../../platform/Refusals.ts"
import { FailurePatterns, SchedulerName } from "../JobsFile.ts"
import { Owner } from "../Run.ts"
import { GateAuth, Needs, OperatorAuth } from "./Auth.ts"

const upTo = (length: number) => Schema.String.check(Schema.isMaxLength(length))

export const OperationId = upTo(200).check(Schema.isNonEmpty())
export const Note = upTo(1000)

const route = { path: Schema.optionalKey(upTo(4000)), schedule: Schema.optionalKey(upTo(200)) }

/** Too long a text is cut and not refused, since a refusal would leave the run unresolved. */
const cutTo = (bytes: number, what: string) =>
  Schema.optionalKey(Schema.String.annotate({ description: `${what} The first ${bytes} bytes are kept.` }))

const operation = {
  id: OperationId,
  report: cutTo(maxReportBytes, "What the handler says of its run."),
  fencingToken: Schema.optionalKey(
    Schema.Int.annotate({ description: "As `acquire` gave it. With it, a late copy of this cannot end another run." }),
  ),
}

export const GateCommand = Schema.Union([
  Schema.Struct({
    kind: Schema.Literal("acquire"),
    owner: Owner,
    id: OperationId,
    slot: Schema.optionalKey(Schema.Finite.annotate({ description: "Left out, it is derived from the schedule." })),
    deployment: Schema.optionalKey(upTo(200)),
    scheduler: Schema.optionalKey(SchedulerName.annotate({ description: "Who is calling, if not Vercel or Pawl." })),
    unmarked: Schema.optionalKey(
      Schema.Struct({ method: upTo(20) }).annotate({ description: "The call has the marks of no scheduler." }),
    ),
    call: Schema.optionalKey(upTo(200).annotate({ description: "A signed call's id. Only that call is admitted." })),
    ...route,
  }),
  Schema.Struct({ kind: Schema.Literal("complete"), ...operation }),
  Schema.Struct({
    kind: Schema.Literal("fail"),
    ...operation,
    cause: Schema.optionalKey(Note),
    output: cutTo(maxOutputBytes, "The reply or the error."),
    keep: Schema.optionalKey(Schema.Boolean.annotate({ description: "Keep the operation of an idempotent job too." })),
  }),
])
export type GateCommand = typeof GateCommand.Type

const Probe = Schema.Struct({ kind: Schema.Literal("probe"), ...route })

const Accepted = Schema.Struct({
  ok: Schema.Literal(true),
  job: Schema.optionalKey(Schema.String),
  slot: Schema.optionalKey(Schema.Int),
  fencingToken: Schema.optionalKey(Schema.Int),

  failsWhen: Schema.optionalKey(FailurePatterns),
})

const Denied = Schema.Struct({ ok: Schema.Literal(false), reason: Schema.String })

export type GateReply = typeof Accepted.Type | typeof Denied.Type

export const GateView = Schema.Struct({
  owner: Owner,
  stopped: Schema.Boolean,
  lastSlot: Schema.NullOr(Schema.Int),
  active: Schema.NullOr(
    Schema.Struct({
      id: Schema.String,
      slot: Schema.Int,
      fencingToken: Schema.Int,
      admittedAt: Instant,
      drainDeadline: Instant,
    }),
  ),
})
export type GateView = typeof GateView.Type

const ControlCommand = Schema.Union([
  Schema.Struct({ kind: Schema.Literal("status") }),
  Schema.Struct({ kind: Schema.Literals(["stop", "resume"]), note: Schema.optionalKey(Note) }),
  Schema.Struct({ kind: Schema.Literal("owner"), owner: Owner }),
  Schema.Struct({ kind: Schema.Literal("resolve"), id: OperationId, note: Schema.optionalKey(Note) }),
])

const params = {
  gate: Schema.String.annotate({ description: "The app's name and `-crons`, as in `web-crons`." }),
  job: Schema.String,
}

export class GateApi extends HttpApiGroup.make("gate").add(
  HttpApiEndpoint.post("command", "/:gate/:job", {
    params,
    payload: Schema.Union([...GateCommand.members, Probe]),
    success: [Accepted, Denied.pipe(HttpApiSchema.status(409))],
  })
    .middleware(GateAuth)
    .annotate(OpenApi.Summary, "Acquire a slot, or end an operation. With `-` as the job, `path` finds it."),
  HttpApiEndpoint.post("control", "/control/:gate/:job", {
    params,
    payload: ControlCommand,
    success: [
      Schema.Struct({ ok: Schema.Literal(true), state: GateView }),
      Schema.Struct({ ...Denied.fields, message: Schema.String, state: GateView }).pipe(HttpApiSchema.status(409)),
    ],
    error: NotFound,
  })
    .middleware(OperatorAuth)
    .annotate(Needs, { role: "viewer" })
    .annotate(OpenApi.Summary, "Inspect or change the gate alone."),
) {}

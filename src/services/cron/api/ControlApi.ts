/** What an operator sees and does. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { ActionRefused } from "../ActionRefused.ts"
import { maxJobsPerRequest, RuntimeJob } from "../JobsFile.ts"
import { MetricsAuth, Needs, OperatorAuth } from "./Auth.ts"
import { Note, OperationId } from "./GateApi.ts"
import * as Views from "./Views.ts"

const { get, post, put } = HttpApiEndpoint
const { optional } = Schema

const params = { job: Schema.String }
const error = [NotFound, ActionRefused] as const
const count = (minimum: number, maximum: number) => optional(Schema.Int.check(Schema.isBetween({ minimum, maximum })))

const Done = Schema.Struct({ ok: Schema.Literal(true), job: Views.JobSummary })

const Stored = <const Created extends boolean>(created: Created) =>
  Schema.Struct({ ok: Schema.Literal(true), id: Schema.String, created: Schema.Literal(created) })

const text = Schema.String.check(Schema.isMaxLength(2000))

const stopping = {
  scope: optional(
    Schema.Literals(["ledger", "all"]).annotate({ description: "`all` covers the gate, and so Vercel." }),
  ),
  note: optional(Note),
}

/** A new job can call any path of its app with the cron secret, which is more than an operator may do. */
const defining = { role: "admin", scheduler: true, perApp: true } as const

/** What an operator says of an unresolved operation. */
export const Finding = Schema.Struct({
  note: Note.check(Schema.isPattern(/\S/, { expected: "a note that says what you checked" })),
  outcome: Schema.optionalKey(Schema.Literals(["ok", "failed"])),
  resume: Schema.optionalKey(
    Schema.Boolean.annotate({ description: "By default, unless somebody else has stopped the job." }),
  ),
})
export type Finding = typeof Finding.Type

export class JobsApi extends HttpApiGroup.make("jobs")
  .add(
    get("overview", "/jobs", {
      query: {
        q: optional(text),
        prefix: optional(text),
        source: optional(Views.JobSummary.fields.source),
        after: optional(text),
        offset: count(0, 20_000),
        limit: count(0, 2000),
      },
      success: Views.Overview,
    })
      .annotate(Needs, { scheduler: true, perApp: true })
      .annotate(
        OpenApi.Summary,
        "Jobs whose id starts with `prefix`, and whose id or path holds `q`. 1,000 at a time by default.",
      ),
    put("putMany", "/jobs", {
      payload: Schema.Struct({ jobs: Schema.Array(RuntimeJob).check(Schema.isMaxLength(maxJobsPerRequest)) }),
      success: Views.PutResult,
    })
      .annotate(Needs, defining)
      .annotate(OpenApi.Summary, "Make or replace run-time jobs. If any is not valid, none is stored."),
    put("put", "/jobs/:job", {
      params,
      payload: Schema.Struct({ ...RuntimeJob.fields, id: Schema.optionalKey(Schema.String) }),
      success: [Stored(false), Stored(true).pipe(HttpApiSchema.status(201))],
      error: ActionRefused,
    })
      .annotate(Needs, defining)
      .annotate(OpenApi.Summary, "Make or replace a run-time job."),
    HttpApiEndpoint.delete("delete", "/jobs/:job", {
      params,
      success: Schema.Struct({ ok: Schema.Literal(true), existed: Schema.Boolean }),
      error: ActionRefused,
    }).annotate(Needs, { role: "admin", scheduler: true }),
    post("bulk", "/bulk", {
      payload: Schema.Struct({
        action: Schema.Literals(["read", "stop", "resume", "delete"]),
        ids: Schema.optionalKey(Schema.Array(text).check(Schema.isMaxLength(maxJobsPerRequest))),
        prefix: Schema.optionalKey(
          text.annotate({
            description: "In place of `ids`. Empty for every job, when a resume undoes only such a stop.",
          }),
        ),
        source: Schema.optionalKey(Views.JobSummary.fields.source),
        after: Schema.optionalKey(Schema.String),
        note: Schema.optionalKey(Note),
      }),
      success: Views.BulkResult,
    })
      .annotate(Needs, { role: "viewer", scheduler: true, perApp: true })
      .annotate(OpenApi.Summary, "Do one thing to many jobs. A stop or resume covers gate and ledger."),
    get("detail", "/jobs/:job", { params, success: Views.JobDetail, error: NotFound }).annotate(Needs, {
      scheduler: true,
    }),
    get("history", "/jobs/:job/history", {
      params,
      query: { before: optional(Instant), limit: count(1, 2000) },
      success: Views.History,
      error: NotFound,
    }).annotate(Needs, { scheduler: true }),
    post("stop", "/jobs/:job/stop", { params, query: stopping, success: Done, error }).annotate(Needs, {
      scheduler: true,
    }),
    post("resume", "/jobs/:job/resume", { params, query: stopping, success: Done, error }).annotate(Needs, {
      scheduler: true,
    }),
    post("resolve", "/jobs/:job/resolve", {
      params,
      payload: Schema.Struct({ id: OperationId, ...Finding.fields }),
      success: Done,
      error,
    }).annotate(OpenApi.Summary, "Clear an unresolved operation, then resume gate and ledger."),
    post("run", "/jobs/:job/run", { params, success: Schema.Struct({ slot: Instant }), error }).annotate(
      OpenApi.Summary,
      "Queue a run outside the schedule. It shows in the history under `slot`. A single call is queued only if it never ran.",
    ),
    post("backfill", "/jobs/:job/backfill", {
      params,
      payload: Schema.Struct({
        from: optional(Instant.annotate({ description: "Without it, the last day's slots that no scheduler ran." })),
        to: optional(Instant),
        dryRun: Schema.optionalKey(Schema.Boolean),
      }),
      success: Views.BackfillPlan,
      error,
    }).annotate(
      OpenApi.Summary,
      "Queue the slots of a range, both ends included, that never ran, or failed if idempotent.",
    ),
    post("cancel", "/jobs/:job/cancel", { params, success: Done, error }).annotate(
      OpenApi.Summary,
      "Drop the queued backfills, catch-ups, retries and manual runs.",
    ),
    get("audit", "/audit", {
      query: { job: optional(Schema.String), before: optional(Schema.Int), limit: count(1, 1000) },
      success: Views.Audit,
    }).annotate(Needs, { perApp: true }),
  )
  .middleware(OperatorAuth)
  .prefix("/control") {}

const transfer = { params, success: Views.TransferProgress, error: [NotFound, Conflict] as const }
const dryRun = optional(Schema.Boolean.annotate({ description: "Only report where it stands." }))

const probe = optional(
  Schema.Boolean.annotate({
    description: "Probe a route where no fence is known. One that checks no bearer will run.",
  }),
)

export class HandoverApi extends HttpApiGroup.make("handover")
  .add(
    post("doctor", "/jobs/:job/doctor", {
      params,
      query: { probe },
      success: Views.Diagnosis,
      error: NotFound,
    }).annotate(OpenApi.Summary, "Check a job end to end."),
    get("shadow", "/shadow", {
      query: { job: optional(Schema.String) },
      success: Views.Shadow,
      error: NotFound,
    })
      .annotate(Needs, { perApp: true })
      .annotate(OpenApi.Summary, "Compare Vercel's calls with the jobs file."),
    post("handover", "/jobs/:job/handover", {
      ...transfer,
      query: {
        dryRun,
        probe,
        notOnVercel: optional(Schema.Boolean.annotate({ description: "Vercel does not call this job." })),
      },
    })
      .annotate(Needs, { role: "viewer" })
      .annotate(OpenApi.Summary, "Take the handover as far as it can go now. Repeat it until it is done."),
    post("rollback", "/jobs/:job/rollback", { ...transfer, query: { dryRun } })
      .annotate(Needs, { role: "viewer" })
      .annotate(OpenApi.Summary, "Take the rollback as far as it can go now. Repeat it until it is done."),
  )
  .middleware(OperatorAuth)
  .prefix("/control") {}

export class MetricsApi extends HttpApiGroup.make("metrics")
  .add(
    get("prometheus", "/control/metrics", {
      success: Schema.String.pipe(HttpApiSchema.asText({ contentType: "text/plain; version=0.0.4; charset=utf-8" })),
    }),
  )
  .middleware(MetricsAuth) {}

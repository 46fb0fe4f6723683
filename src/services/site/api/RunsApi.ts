import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Run, RunStatus, RunSummary } from "../../platform/Runs.ts"
import { Access, Needs } from "../Access.ts"
import { NextPage, PageSize } from "./Paging.ts"

/** The reply of every route that starts a run. */
export const RunAccepted = Schema.Struct({ runId: Schema.String }).pipe(HttpApiSchema.status(202))

const params = { id: Schema.String }

/** Without the permission "operate", a person sees only the runs that they started. */
export class RunsApi extends HttpApiGroup.make("runs")
  .add(
    HttpApiEndpoint.get("list", "/", {
      query: {
        workflow: Schema.optionalKey(Schema.String),
        status: Schema.optionalKey(RunStatus),
        subject: Schema.optionalKey(Schema.String),
        actor: Schema.optionalKey(Schema.String),
        after: Schema.optionalKey(Schema.String),
        limit: PageSize,
      },
      success: Schema.Struct({ runs: Schema.Array(RunSummary), next: NextPage }),
    }).annotate(Needs, "signed-in"),
    HttpApiEndpoint.get("get", "/:id", { params, success: Run, error: NotFound }).annotate(Needs, "signed-in"),
    HttpApiEndpoint.post("retry", "/:id/retry", { params, success: RunAccepted, error: [NotFound, Conflict] }).annotate(
      Needs,
      "operate",
    ),
    HttpApiEndpoint.post("dismiss", "/:id/dismiss", { params, error: [NotFound, Conflict] }).annotate(Needs, "operate"),
  )
  .middleware(Access)
  .prefix("/api/admin/runs") {}

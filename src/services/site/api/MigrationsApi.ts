import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { FieldType } from "../../../lib/site/fields/FieldTypes.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { MigrationRequest } from "../migrate/MigrateField.ts"
import { RunAccepted } from "./RunsApi.ts"

const params = { id: Schema.String, field: Schema.String }

export class MigrationsApi extends HttpApiGroup.make("migrations")
  .add(
    HttpApiEndpoint.get("targets", "/targets", {
      params,
      success: Schema.Struct({ from: FieldType, targets: Schema.Array(FieldType) }),
      error: NotFound,
    }).annotate(Needs, "read"),
    // The run's result is a MigrationReport.
    HttpApiEndpoint.post("migrate", "/migrate", {
      params,
      payload: MigrationRequest,
      success: RunAccepted,
      error: [NotFound, Conflict],
    }).annotate(Needs, "configure"),
  )
  .middleware(Access)
  .prefix("/api/admin/collections/:id/fields/:field") {}

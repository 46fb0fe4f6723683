import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import { targetsOf } from "../../../lib/site/values/Conversions.ts"
import { SiteApi } from "../../../services/site/SiteApi.ts"
import { fieldNamed, requestMigration } from "../workflows/migrateField/request.ts"

export const migrations = HttpApiBuilder.group(SiteApi, "migrations", (handlers) =>
  handlers.handleAll({
    targets: ({ params }) =>
      fieldNamed(params.id, params.field).pipe(Effect.map(({ type }) => ({ from: type, targets: targetsOf(type) }))),
    migrate: ({ params, payload }) => requestMigration(params.id, params.field, payload),
  }),
)

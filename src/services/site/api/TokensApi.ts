import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs, Permission } from "../Access.ts"
import { Name } from "../model/Person.ts"

export const TokenDetail = Schema.Struct({
  id: Schema.String,
  owner: Schema.String,
  name: Schema.String,
  permissions: Schema.Array(Permission),
  collections: Schema.NullOr(Schema.Array(Schema.String)),
  createdAt: Instant,
  expiresAt: Schema.NullOr(Instant),
  usedAt: Schema.NullOr(Instant),
})

export const NewToken = Schema.Struct({
  name: Name,
  permissions: Schema.Array(Permission).check(Schema.isMinLength(1)),
  /** The only ones that it may reach. Left out, it reaches all. */
  collections: Schema.optionalKey(
    Schema.Array(Schema.String.check(Schema.isMaxLength(64))).check(Schema.isBetweenLength(1, 100)),
  ),
  expiresInDays: Schema.optionalKey(Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 36_500 }))),
})
export type NewToken = typeof NewToken.Type

/** People see and revoke their own tokens, and with the permission `people` everyone's. */
export class TokensApi extends HttpApiGroup.make("tokens")
  .add(
    HttpApiEndpoint.get("list", "/", { success: Schema.Struct({ tokens: Schema.Array(TokenDetail) }) }),
    HttpApiEndpoint.post("create", "/", {
      payload: NewToken,
      success: Schema.Struct({ ...TokenDetail.fields, token: Schema.String }).pipe(HttpApiSchema.status(201)),
      error: Conflict,
    }),
    HttpApiEndpoint.delete("revoke", "/:id", { params: { id: Schema.String }, error: [NotFound, Conflict] }),
  )
  .annotateEndpoints(Needs, "in-person")
  .middleware(Access)
  .prefix("/api/admin/tokens") {}

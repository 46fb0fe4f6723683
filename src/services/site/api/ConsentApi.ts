/** What the consent screen calls. `request` is the query with which an OAuth client sent the browser here. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Conflict } from "../../platform/Refusals.ts"
import { Access, Needs, type Permission } from "../Access.ts"
import { Client } from "../agents/OAuth.ts"
import { NewToken } from "./TokensApi.ts"

/** All that an agent's tools can use. */
export const agentPermissions: ReadonlyArray<Permission> = ["read", "write", "others", "publish"]

const request = Schema.String.check(Schema.isMaxLength(8_000))

export const Consent = Schema.Struct({
  request,
  /** Null refuses. */
  allow: Schema.NullOr(NewToken.mapFields(Struct.pick(["permissions", "collections"]))),
})
export type Consent = typeof Consent.Type

export class ConsentApi extends HttpApiGroup.make("consent")
  .add(
    HttpApiEndpoint.get("client", "/", { query: { request }, success: Client }),
    HttpApiEndpoint.post("decide", "/", {
      payload: Consent,
      success: Schema.Struct({ redirectTo: Schema.String }),
      error: Conflict,
    }),
  )
  .annotateEndpoints(Needs, "in-person")
  .middleware(Access)
  .prefix("/api/admin/consent") {}

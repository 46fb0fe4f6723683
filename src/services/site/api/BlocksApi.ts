import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { Access, Needs } from "../Access.ts"
import { BlockDefinition } from "../model/Blocks.ts"

export class BlocksApi extends HttpApiGroup.make("blocks")
  .add(
    HttpApiEndpoint.get("list", "/", {
      success: Schema.Struct({ blocks: Schema.Array(BlockDefinition) }),
    }).annotate(Needs, "read"),
  )
  .middleware(Access)
  .prefix("/api/admin/blocks") {}

import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { CountQuery, Query } from "../public/Query.ts"
import { PublicCounts, PublicList } from "./PublicApi.ts"

export const Viewpoint = Schema.Struct({
  perspective: Schema.optionalKey(Schema.Literals(["drafts", "live"])).annotateKey({
    description: "By default drafts: the site as if every draft outside the trash were published",
  }),
  release: Schema.optionalKey(Schema.String).annotateKey({
    description: "Instead, the site as this release will leave it",
  }),
})
export type Viewpoint = typeof Viewpoint.Type

export const EditorQuery = Schema.Struct({ ...Query.fields, ...Viewpoint.fields })
export type EditorQuery = typeof EditorQuery.Type

/** The public queries, with private fields, over any state of the site. */
export class QueryApi extends HttpApiGroup.make("query")
  .add(
    HttpApiEndpoint.post("documents", "/", { payload: EditorQuery, success: PublicList, error: NotFound }).annotate(
      Needs,
      "read",
    ),
    HttpApiEndpoint.post("counts", "/counts", {
      payload: Schema.Struct({ ...CountQuery.fields, ...Viewpoint.fields }),
      success: PublicCounts,
      error: NotFound,
    }).annotate(Needs, "read"),
  )
  .middleware(Access)
  .prefix("/api/admin/query") {}

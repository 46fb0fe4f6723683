import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import { Access, Needs } from "../Access.ts"
import { RunAccepted } from "./RunsApi.ts"

export class ExampleSiteApi extends HttpApiGroup.make("exampleSite")
  .add(HttpApiEndpoint.post("seed", "/seed", { success: RunAccepted }).annotate(Needs, "configure"))
  .middleware(Access)
  .prefix("/api/admin/example-site") {}

/** Maintenance windows: times in which no scheduler starts the jobs of an app, or one job. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { MaintenanceWindow } from "../Holds.ts"
import { AppName, JobId } from "../JobsFile.ts"
import { Needs, OperatorAuth } from "./Auth.ts"

const { optionalKey } = Schema

export const NewWindow = Schema.Struct({
  app: optionalKey(AppName),
  job: optionalKey(JobId.annotate({ description: "With neither this nor `app`, it is for every job." })),
  from: optionalKey(Instant.annotate({ description: "Now by default." })),
  until: Instant,
  catchUp: optionalKey(MaintenanceWindow.fields.catchUp),
  note: optionalKey(Schema.String.check(Schema.isMaxLength(200))),
})
export type NewWindow = typeof NewWindow.Type

export const Windows = Schema.Struct({ windows: Schema.Array(MaintenanceWindow) })

const change = { success: MaintenanceWindow, error: [NotFound, Conflict] as const }

export class WindowsApi extends HttpApiGroup.make("windows")
  .add(
    HttpApiEndpoint.get("list", "/windows", { success: Windows })
      .annotate(Needs, { perApp: true })
      .annotate(OpenApi.Summary, "The windows that are open or planned, the earliest first."),
    HttpApiEndpoint.post("open", "/windows", { payload: NewWindow, ...change })
      .annotate(Needs, { perApp: true })
      .annotate(OpenApi.Summary, "Open a window now, or plan one."),
    HttpApiEndpoint.delete("end", "/windows/:id", { params: { id: Schema.String }, ...change })
      .annotate(Needs, { perApp: true })
      .annotate(OpenApi.Summary, "End a window now, or call off a planned one."),
  )
  .middleware(OperatorAuth)
  .prefix("/control") {}

import { releaseQuery } from "./ReleasesApi.ts"
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { Settings } from "../model/Settings.ts"

/** Only a new title is checked: 0.1.0 may have stored a blank one. */
export const Title = Settings.fields.title.check(Schema.isPattern(/\S/, { message: "Expected a title" }))

/** The theme and its settings are left out: they have their own routes, which check them. */
export const SettingsEdits = Settings.mapFields(Struct.omit(["theme", "themeSettings"]))
  .mapFields(Struct.assign({ title: Title }))
  .mapFields(Struct.map(Schema.optionalKey))
export type SettingsEdits = typeof SettingsEdits.Type

export class SettingsApi extends HttpApiGroup.make("settings")
  .add(
    HttpApiEndpoint.get("get", "/", { query: releaseQuery, success: Settings, error: NotFound }).annotate(
      Needs,
      "read",
    ),
    HttpApiEndpoint.patch("save", "/", {
      query: releaseQuery,
      payload: SettingsEdits,
      success: Settings,
      error: [NotFound, Conflict],
    }).annotate(Needs, "configure"),
  )
  .middleware(Access)
  .prefix("/api/admin/settings") {}

import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Conflict } from "../../platform/Refusals.ts"
import { Access, Needs } from "../Access.ts"
import { Settings } from "../model/Settings.ts"

/** The theme is left out: it has its own route, which tries it first. */
export const SettingsEdits = Settings.mapFields(Struct.omit(["theme"])).mapFields(Struct.map(Schema.optionalKey))
export type SettingsEdits = typeof SettingsEdits.Type

export class SettingsApi extends HttpApiGroup.make("settings")
  .add(
    HttpApiEndpoint.get("get", "/", { success: Settings }).annotate(Needs, "read"),
    HttpApiEndpoint.patch("save", "/", { payload: SettingsEdits, success: Settings, error: Conflict }).annotate(
      Needs,
      "configure",
    ),
  )
  .middleware(Access)
  .prefix("/api/admin/settings") {}

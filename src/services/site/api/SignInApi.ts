/** The only routes that a stranger may post to. Each that succeeds in signing someone in sets the cookie. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { Conflict, Forbidden, Unauthorized } from "../../platform/Refusals.ts"
import { limits } from "../model/Limits.ts"
import { Email, LinkPurpose, Name, NewPassword } from "../model/Person.ts"
import { Settings } from "../model/Settings.ts"
import { PasskeyAnswer, PasskeyOptions } from "./AccountApi.ts"
import { Me, TooManyAttempts } from "./PeopleApi.ts"
import { Title } from "./SettingsApi.ts"

const Secret = Schema.String.check(Schema.isMaxLength(limits.passwordLength))

export const Setup = Schema.Struct({
  /** SITE_ADMIN_TOKEN, or the token of a setup link. */
  token: Secret,
  email: Email,
  name: Name,
  password: NewPassword,
  /** Left out, as after a restore, the site keeps its own. */
  title: Schema.optionalKey(Title),
  /** Left out, a site that has none takes the origin of this request. */
  origin: Schema.optionalKey(Settings.fields.origin),
})
export type Setup = typeof Setup.Type

export const LinkUse = Schema.Struct({
  token: Secret,
  /** Needed by an invitation and a reset. */
  password: Schema.optionalKey(NewPassword),
  name: Schema.optionalKey(Name),
})
export type LinkUse = typeof LinkUse.Type

const error = [Unauthorized, Forbidden] as const

export class SignInApi extends HttpApiGroup.make("signIn")
  .add(
    HttpApiEndpoint.get("needsSetup", "/setup", { success: Schema.Struct({ needed: Schema.Boolean }) }),
    HttpApiEndpoint.post("setUp", "/setup", { payload: Setup, success: Me, error: [...error, Conflict] }),
    HttpApiEndpoint.post("signIn", "/sign-in", {
      payload: Schema.Struct({ email: Email, password: Secret }),
      success: Me,
      error: [...error, Conflict, TooManyAttempts],
    }),
    HttpApiEndpoint.post("passkeyOptions", "/passkey/options", {
      success: PasskeyOptions,
      error: [Forbidden, Conflict, TooManyAttempts],
    }),
    HttpApiEndpoint.post("passkey", "/passkey", { payload: PasskeyAnswer, success: Me, error: [...error, Conflict] }),
    HttpApiEndpoint.post("signOut", "/sign-out", { error: [Forbidden, Conflict] }),
    /** Says what a link is for, and leaves it unused. */
    HttpApiEndpoint.post("readLink", "/link/read", {
      payload: Schema.Struct({ token: Secret }),
      success: Schema.Struct({
        purpose: LinkPurpose,
        person: Schema.NullOr(Schema.Struct({ email: Schema.String, name: Schema.String })),
      }),
      error,
    }),
    HttpApiEndpoint.post("useLink", "/link", { payload: LinkUse, success: Me, error: [...error, Conflict] }),
  )
  .prefix("/api/auth") {}

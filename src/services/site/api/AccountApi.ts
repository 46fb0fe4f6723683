/** A person's passkeys and sign-ins, and what an admin may see and require of them. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, BeforePasskey, Needs } from "../Access.ts"
import { Name } from "../model/Person.ts"
import { SignInMethod } from "../SignIns.ts"

const Challenge = Schema.String.check(Schema.isMaxLength(100))

/** `options` is for `navigator.credentials`, in WebAuthn's JSON form. */
export const PasskeyOptions = Schema.Struct({ challenge: Challenge, options: Schema.Unknown })

/** `credential` is what the browser gave for those options, in the same form. */
export const PasskeyAnswer = Schema.Struct({ challenge: Challenge, credential: Schema.Unknown })
export type PasskeyAnswer = typeof PasskeyAnswer.Type

export const PasskeyDetail = Schema.Struct({
  id: Schema.String,
  name: Schema.String,
  host: Schema.String,
  createdAt: Instant,
  usedAt: Schema.NullOr(Instant),
})
export type PasskeyDetail = typeof PasskeyDetail.Type

export const SignInDetail = Schema.Struct({
  id: Schema.String,
  method: SignInMethod,
  /** As in "Firefox on Windows". */
  device: Schema.String,
  /** The IP address from which it was made. */
  address: Schema.String,
  createdAt: Instant,
  usedAt: Instant,
  /** This request was made with it. */
  current: Schema.Boolean,
})
export type SignInDetail = typeof SignInDetail.Type

const SignInList = Schema.Struct({ signIns: Schema.Array(SignInDetail) })

/** `holders` are the ids of the people who have a passkey. */
const Policy = Schema.Struct({ required: Schema.Boolean, holders: Schema.Array(Schema.String) })

const params = { id: Schema.String }
const error = [NotFound, Conflict] as const

export class AccountApi extends HttpApiGroup.make("account")
  .add(
    HttpApiEndpoint.get("passkeys", "/me/passkeys", {
      success: Schema.Struct({ passkeys: Schema.Array(PasskeyDetail) }),
    }).annotate(Needs, "in-person"),
    HttpApiEndpoint.post("passkeyOptions", "/me/passkeys/options", { success: PasskeyOptions, error })
      .annotate(Needs, "in-person")
      .annotate(BeforePasskey, true),
    HttpApiEndpoint.post("addPasskey", "/me/passkeys", {
      payload: Schema.Struct({ ...PasskeyAnswer.fields, name: Schema.optionalKey(Name) }),
      success: PasskeyDetail.pipe(HttpApiSchema.status(201)),
      error,
    })
      .annotate(Needs, "in-person")
      .annotate(BeforePasskey, true),
    /** Ends the other sign-ins that were made with it. */
    HttpApiEndpoint.delete("removePasskey", "/me/passkeys/:id", { params, error }).annotate(Needs, "in-person"),
    HttpApiEndpoint.get("signIns", "/me/sign-ins", { success: SignInList }).annotate(Needs, "in-person"),
    HttpApiEndpoint.delete("endOtherSignIns", "/me/sign-ins", { error }).annotate(Needs, "in-person"),
    HttpApiEndpoint.delete("endSignIn", "/me/sign-ins/:id", { params, error }).annotate(Needs, "in-person"),

    HttpApiEndpoint.get("signInsOf", "/people/:id/sign-ins", { params, success: SignInList, error }).annotate(
      Needs,
      "people",
    ),
    HttpApiEndpoint.delete("endSignInsOf", "/people/:id/sign-ins", { params, error }).annotate(Needs, "people"),
    HttpApiEndpoint.get("policy", "/passkey-policy", { success: Policy }).annotate(Needs, "people"),
    HttpApiEndpoint.put("savePolicy", "/passkey-policy", {
      payload: Schema.Struct({ required: Schema.Boolean }),
      success: Policy,
      error,
    }).annotate(Needs, "people"),
  )
  .middleware(Access)
  .prefix("/api/admin") {}

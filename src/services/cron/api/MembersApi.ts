/** Named tokens, and the roles of people who sign in through Cloudflare Access. */
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Schema from "effect/Schema"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Apps, Email, Member, Role, TokenName } from "../Member.ts"
import { Caller, Needs, OperatorAuth } from "./Auth.ts"

const { get, post } = HttpApiEndpoint

const forAdmins = { role: "admin", perApp: true } as const
const grant = { role: Role, apps: Schema.optionalKey(Apps.annotate({ description: "Every app unless given." })) }
const removal = {
  params: { name: Schema.String },
  success: Schema.Struct({ ok: Schema.Literal(true) }),
  error: [NotFound, Conflict] as const,
}

export const NewToken = Schema.Struct({ ...Member.fields, token: Schema.String })
export const Tokens = Schema.Struct({ tokens: Schema.Array(Member) })
export const People = Schema.Struct({
  people: Schema.Array(Member),
  access: Schema.Boolean.annotate({ description: "Whether the Worker is set up for Cloudflare Access." }),
})

export class MembersApi extends HttpApiGroup.make("members")
  .add(
    get("me", "/me", { success: Caller }).annotate(Needs, { scheduler: true, perApp: true }),
    get("tokens", "/tokens", { success: Tokens }).annotate(Needs, forAdmins),
    post("createToken", "/tokens", {
      payload: Schema.Struct({ name: TokenName, ...grant }),
      success: NewToken.pipe(HttpApiSchema.status(201)),
      error: [NotFound, Conflict],
    })
      .annotate(Needs, forAdmins)
      .annotate(OpenApi.Summary, "Make a token, which is shown only here. A repeat under the same key replaces it."),
    HttpApiEndpoint.delete("revokeToken", "/tokens/:name", removal).annotate(Needs, forAdmins),
    get("people", "/people", { success: People }).annotate(Needs, forAdmins),
    post("addPerson", "/people", {
      payload: Schema.Struct({ email: Email, ...grant }),
      success: Member,
      error: [NotFound, Conflict],
    })
      .annotate(Needs, forAdmins)
      .annotate(OpenApi.Summary, "Give a person, or with `*@` a whole domain, a role in place of any that they had."),
    HttpApiEndpoint.delete("removePerson", "/people/:name", removal).annotate(Needs, forAdmins),
  )
  .middleware(OperatorAuth)
  .prefix("/control") {}

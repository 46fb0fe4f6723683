import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as Schema from "effect/Schema"
import { Instant } from "../../platform/Instant.ts"
import { Conflict, NotFound } from "../../platform/Refusals.ts"
import { Access, BeforePasskey, Needs, Permission, Role } from "../Access.ts"
import { limits } from "../model/Limits.ts"
import { Email, LinkPurpose, Name, NewPassword } from "../model/Person.ts"

export class TooManyAttempts extends Schema.TaggedError<TooManyAttempts>()(
  "TooManyAttempts",
  { message: Schema.String, retryAfterSeconds: Schema.Int },
  { httpApiStatus: 429 },
) {}

export const PersonDetail = Schema.Struct({
  id: Schema.String,
  email: Schema.String,
  name: Schema.String,
  role: Role,
  /** False while an invitation is open. */
  hasPassword: Schema.Boolean,
  /** A restore brought them, and they cannot sign in until an admin lets them. */
  suspended: Schema.Boolean,
  createdAt: Instant,
})
export type PersonDetail = typeof PersonDetail.Type

export const Me = Schema.Struct({
  id: Schema.String,
  name: Schema.String,
  /** What this request's cookie or token may do. */
  permissions: Schema.Array(Permission),
  /** Those to which its token is limited, if it is. */
  collections: Schema.optionalKey(Schema.Array(Schema.String)),
  /** Passkeys are required and they have none, so this sign-in can only add one. */
  mustAddPasskey: Schema.optionalKey(Schema.Boolean),
  /** Null under SITE_ADMIN_TOKEN and the tokens made with it. */
  person: Schema.NullOr(PersonDetail),
})
export type Me = typeof Me.Type

/** Shown once: only a hash of its secret is kept. */
export const IssuedLink = Schema.Struct({
  url: Schema.String,
  purpose: LinkPurpose,
  expiresAt: Instant,
  person: Schema.NullOr(PersonDetail),
})
export type IssuedLink = typeof IssuedLink.Type

export const Invitation = Schema.Struct({ email: Email, name: Schema.optionalKey(Name), role: Role })
export type Invitation = typeof Invitation.Type

export const PersonEdits = Schema.Struct({
  email: Schema.optionalKey(Email),
  name: Schema.optionalKey(Name),
  role: Schema.optionalKey(Role),
  suspended: Schema.optionalKey(Schema.Literal(false)),
})
export type PersonEdits = typeof PersonEdits.Type

const params = { id: Schema.String }
const error = [NotFound, Conflict] as const

export class PeopleApi extends HttpApiGroup.make("people")
  .add(
    HttpApiEndpoint.get("me", "/me", { success: Me }).annotate(Needs, "signed-in").annotate(BeforePasskey, true),
    HttpApiEndpoint.patch("rename", "/me", { payload: Schema.Struct({ name: Name }), success: Me, error }).annotate(
      Needs,
      "in-person",
    ),
    /** Signs the person out everywhere else. */
    HttpApiEndpoint.post("changePassword", "/me/password", {
      payload: Schema.Struct({
        current: Schema.optionalKey(Schema.String.check(Schema.isMaxLength(limits.passwordLength))),
        password: NewPassword,
      }),
      error: [...error, TooManyAttempts],
    }).annotate(Needs, "in-person"),
    /** By id, for every actor and token that history and runs can name. */
    HttpApiEndpoint.get("names", "/names", {
      success: Schema.Struct({
        names: Schema.Record(Schema.String, Schema.String),
        /** The ids of the people who have an account now. */
        present: Schema.Array(Schema.String),
        /** For each former account, the id of the person's present one. */
        sameAs: Schema.Record(Schema.String, Schema.String),
        tokens: Schema.Record(Schema.String, Schema.Struct({ name: Schema.String, owner: Schema.String })),
      }),
    }).annotate(Needs, "signed-in"),
    HttpApiEndpoint.get("list", "/people", {
      success: Schema.Struct({ people: Schema.Array(PersonDetail) }),
    }).annotate(Needs, "people"),
    HttpApiEndpoint.post("invite", "/people", {
      payload: Invitation,
      success: IssuedLink.pipe(HttpApiSchema.status(201)),
      error: Conflict,
    }).annotate(Needs, "people"),
    HttpApiEndpoint.patch("save", "/people/:id", {
      params,
      payload: PersonEdits,
      success: PersonDetail,
      error,
    }).annotate(Needs, "people"),
    HttpApiEndpoint.delete("remove", "/people/:id", { params, error }).annotate(Needs, "people"),
    /** A link to choose a new password, or a new invitation. */
    HttpApiEndpoint.post("link", "/people/:id/link", { params, success: IssuedLink, error }).annotate(Needs, "people"),
    HttpApiEndpoint.post("recoverAdmin", "/recover-admin", {
      payload: Schema.Struct({ email: Schema.optionalKey(Email) }),
      success: IssuedLink,
      error,
    }).annotate(Needs, "admin-token"),
    /** Exists only under `pawl dev`. */
    HttpApiEndpoint.post("localSignIn", "/local-sign-in", { success: IssuedLink, error }).annotate(
      Needs,
      "admin-token",
    ),
  )
  .middleware(Access)
  .prefix("/api/admin") {}

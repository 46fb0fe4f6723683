/** Who may do what. An admin route that does not say what it needs is closed to everyone. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import * as Schema from "effect/Schema"
import { Forbidden, NotFound, Unauthorized, Unavailable } from "../platform/Refusals.ts"
import { People } from "./People.ts"

/** Each permission, and what it lets a person or token do. */
export const permissions = {
  read: "read drafts, media, history and settings",
  preview: "read drafts and releases through the public API, with a token that may do nothing else",
  write: "write documents and upload media",
  publish: "publish, schedule and unpublish",
  others: "change other people's documents and media",
  review: "approve drafts and ask for changes",
  organize: "change menus, redirects, tags, categories and authors",
  configure: "change settings, collections, themes and plugins",
  people: "manage people and everyone's tokens",
  operate: "see health and all runs, retry runs and rebuild search",
  backup: "make and download backups",
  restore: "import, restore, rewind, prune and sweep",
} as const

export type Permission = keyof typeof permissions
export const Permission = Schema.Literals(Object.keys(permissions) as Array<Permission>)

export const Role = Schema.Literals(["admin", "editor", "author", "contributor"])
export type Role = typeof Role.Type

export const rolePermissions: Record<Role, ReadonlyArray<Permission>> = {
  admin: Permission.literals,
  editor: ["read", "preview", "write", "publish", "others", "review", "organize"],
  author: ["read", "preview", "write", "publish"],
  contributor: ["read", "preview", "write"],
}

export interface Actor {
  readonly id: string
  readonly name: string
  readonly permissions: ReadonlyArray<Permission>
  /** The id of the API token through which they act. */
  readonly token?: string
  readonly tokenName?: string
  /** The only collections that this token may reach. */
  readonly collections?: ReadonlyArray<string>
  readonly mustAddPasskey?: boolean
}

/** SITE_ADMIN_TOKEN belongs to the deployment, so its writes are attributed to no person. */
export const adminTokenActor: Actor = { id: "admin", name: "Admin token", permissions: rolePermissions.admin }

/** Such a token is sent in addresses, and stands in those of a preview's files, so it must be good for nothing else. */
export const onlyPreviews = (actor: Actor | undefined): boolean => actor?.permissions.join() === "preview"

export class CurrentActor extends Context.Service<CurrentActor, Actor>()("pawl/site/CurrentActor") {}

/**
 * The annotation by which an endpoint says what it needs: a permission, or "signed-in" for none in particular.
 * "in-person" shuts out API tokens, and "admin-token" all but SITE_ADMIN_TOKEN.
 */
export class Needs extends Context.Service<Needs, Permission | "signed-in" | "in-person" | "admin-token">()(
  "pawl/site/Needs",
) {}

/** Marks the endpoints that are open to someone who must add a passkey before all else. */
export class BeforePasskey extends Context.Service<BeforePasskey, true>()("pawl/site/BeforePasskey") {}

/** A request without a bearer token is known by its sign-in cookie. */
export class Access extends HttpApiMiddleware.Service<Access, { provides: CurrentActor }>()("pawl/site/Access", {
  security: { bearer: HttpApiSecurity.bearer },
  error: [Unauthorized, Forbidden, NotFound, Unavailable],
}) {}

export const permit = (actor: Actor, permission: Permission): Effect.Effect<void, Forbidden> =>
  actor.permissions.includes(permission)
    ? Effect.void
    : Effect.fail(new Forbidden({ message: `You may not ${permissions[permission]}.` }))

/** Whether the id is the current actor's, or that of a former account of theirs. */
export const isCurrentActor = Effect.fnUntraced(function* (id: string) {
  const actor = yield* CurrentActor
  return actor.id === id || (yield* (yield* People).accountOf(id)) === actor.id
})

/** The current actor, if they may change what `owner` made. */
export const actingOn = Effect.fnUntraced(function* (owner: string) {
  const actor = yield* CurrentActor
  if (!actor.permissions.includes("others") && !(yield* isCurrentActor(owner))) yield* permit(actor, "others")
  return actor
})

/** Authenticates and authorizes every admin route. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import type * as HttpRouter from "effect/http/HttpRouter"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { Forbidden, Unauthorized } from "../../../services/platform/Refusals.ts"
import {
  Access,
  type Actor,
  adminTokenActor,
  BeforePasskey,
  CurrentActor,
  Needs,
  onlyPreviews,
  permit,
} from "../../../services/site/Access.ts"
import { actingSignIn, mediaViewer, requireOwnPage } from "../people/browser.ts"
import { actorOf } from "../people/present.ts"
import { noteUse } from "../people/signIns.ts"
import { actorOfBearer } from "../people/tokens.ts"
import { admitLimitedToken } from "./limitedRoutes.ts"

interface Caller {
  readonly actor: Actor
  readonly by: "admin-token" | "api-token" | "cookie"
}

const byBearer = Effect.fnUntraced(function* (secret: string) {
  const actor = yield* actorOfBearer(secret)
  if (actor) return { actor, by: actor === adminTokenActor ? "admin-token" : "api-token" } satisfies Caller
  return yield* new Unauthorized({ message: "The bearer token is wrong, has expired or was revoked." })
})

/** The console shows the files that are in the trash from here. */
const mediaFilePath = "/api/admin/media/:id/file"

const byCookie = Effect.fnUntraced(function* (path: string) {
  const signIn = yield* path === mediaFilePath ? mediaViewer : actingSignIn
  if (signIn === undefined) return yield* new Unauthorized({ message: "Sign in, or send a bearer token." })
  const { method } = yield* HttpServerRequest
  if (method !== "GET" && method !== "HEAD") yield* requireOwnPage
  yield* noteUse(signIn)
  const actor = { ...actorOf(signIn.person), ...(signIn.mustAddPasskey && { mustAddPasskey: true }) }
  return { actor, by: "cookie" } satisfies Caller
})

const admit = ({ actor, by }: Caller, needs: Needs["Service"] | undefined): Effect.Effect<void, Forbidden> => {
  const unless = (allowed: boolean, message: string): Effect.Effect<void, Forbidden> =>
    allowed ? Effect.void : Effect.fail(new Forbidden({ message }))
  switch (needs) {
    case undefined:
      return unless(false, "This route is closed.")
    case "signed-in":
      return unless(!onlyPreviews(actor), "A preview token works only in the public API.")
    case "in-person":
      return unless(by !== "api-token", "An API token may not do this. Sign in, or use SITE_ADMIN_TOKEN.")
    case "admin-token":
      return unless(by === "admin-token", "Only SITE_ADMIN_TOKEN may do this.")
    default:
      return permit(actor, needs)
  }
}

const authorize = Effect.fnUntraced(
  function* (bearer: string, { method, path, annotations }: HttpApiEndpoint.Top) {
    const caller = bearer === "" ? yield* byCookie(path) : yield* byBearer(bearer)
    const { actor } = caller
    if (actor.mustAddPasskey && !Context.getOrUndefined(annotations, BeforePasskey)) {
      return yield* new Unauthorized({ message: "This site requires a passkey. Add one to go on." })
    }
    yield* admit(caller, Context.getOrUndefined(annotations, Needs))
    if (actor.collections) yield* Effect.provideService(admitLimitedToken(method, path), CurrentActor, actor)
    return actor
  },
  Effect.catchTag("StorageError", Effect.die),
)

type Stores = Exclude<Effect.Services<ReturnType<typeof authorize>>, HttpRouter.Provided>

export const access = Layer.effect(
  Access,
  Effect.map(Effect.context<Stores>(), (services) =>
    Access.of({
      bearer: Effect.fnUntraced(function* (route, { credential, endpoint }) {
        const actor = yield* Effect.provideContext(authorize(Redacted.value(credential), endpoint), services)
        return yield* Effect.provideService(route, CurrentActor, actor)
      }),
    }),
  ),
)

import * as Context from "effect/Context"
import * as Mac from "effect/crypto/Mac"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { Forbidden, Unauthorized } from "../../../services/platform/Refusals.ts"
import { Access, type Actor, CurrentActor, Needs, permit, rolePermissions } from "../../../services/site/Access.ts"
import { SiteConfig } from "../../../services/site/SiteConfig.ts"

const admin: Actor = { id: "admin", name: "Admin", permissions: rolePermissions.admin }

const bytesOf = (secret: Redacted.Redacted): Uint8Array => new TextEncoder().encode(Redacted.value(secret))

export const access = Layer.effect(
  Access,
  Effect.map(SiteConfig, ({ adminToken }) =>
    Access.of({
      bearer: Effect.fnUntraced(function* (route, { credential, endpoint }) {
        if (adminToken === undefined || !Mac.timingSafeEqual(bytesOf(credential), bytesOf(adminToken))) {
          return yield* new Unauthorized({ message: "The bearer token is missing or wrong." })
        }
        const needs = Context.getOrUndefined(endpoint.annotations, Needs)
        if (needs === undefined) return yield* new Forbidden({ message: "This route is closed." })
        if (needs !== "signed-in") yield* permit(admin, needs)
        return yield* Effect.provideService(route, CurrentActor, admin)
      }),
    }),
  ),
)

import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import { hourMs } from "../../../lib/platform/Durations.ts"
import { sha256 } from "../../../lib/site/backup/Hashes.ts"
import { Background } from "../../../services/platform/Background.ts"
import { invalid, missing, Unauthorized } from "../../../services/platform/Refusals.ts"
import {
  type Actor,
  adminTokenActor,
  CurrentActor,
  onlyPreviews,
  permissions,
  permit,
} from "../../../services/site/Access.ts"
import type { NewToken } from "../../../services/site/api/TokensApi.ts"
import { type ApiToken, ApiTokens } from "../../../services/site/ApiTokens.ts"
import { Entities } from "../../../services/site/Entities.ts"
import { newId } from "../../../services/site/model/Ids.ts"
import { People } from "../../../services/site/People.ts"
import { PreviewLinks } from "../../../services/site/public/PreviewLinks.ts"
import { SignIns } from "../../../services/site/SignIns.ts"
import { collectionPermissions } from "../../../services/site/TokenLimits.ts"
import { holdUnauthorized } from "../publish/holdSchedules.ts"
import { currentSignIn } from "./browser.ts"
import { actorOf } from "./present.ts"
import { writeAll } from "./refusals.ts"
import { noticeRotation } from "./rotation.ts"
import { adminTokenHash, isAdminToken, newSecret } from "./secrets.ts"

/** Lets secret scanners, and people, recognise a token. */
const prefix = "pawl_"

const usedAtPrecisionMs = hourMs

export const listTokens = Effect.gen(function* () {
  const actor = yield* CurrentActor
  yield* noticeRotation
  return yield* (yield* ApiTokens).list(actor.permissions.includes("people") ? undefined : actor.id)
})

/** Without this guard, a token asked for just before a reset could be stored just after it, and survive. */
const requireStillSignedIn = Effect.gen(function* () {
  if ((yield* CurrentActor).id === adminTokenActor.id) return []
  const signIn = yield* currentSignIn
  if (signIn === undefined) return yield* new Unauthorized({ message: "You were signed out meanwhile." })
  return (yield* People).requirePassword(signIn.person)
})

const requireLimitable = Effect.fnUntraced(function* ({ permissions: wanted, collections }: NewToken) {
  if (collections === undefined) return
  const wider = wanted.find((permission) => !collectionPermissions.includes(permission))
  if (wider !== undefined) {
    return yield* invalid(["permissions"], `A token that is limited to collections cannot ${permissions[wider]}.`)
  }
  const known = yield* (yield* Entities).getMany("collection", collections)
  const unknown = collections.find((id) => !known.has(id))
  if (unknown !== undefined) return yield* invalid(["collections"], `There is no collection ${unknown}.`)
})

export const createToken = Effect.fn("createToken")(function* (wanted: NewToken) {
  const { name, collections, expiresInDays } = wanted
  const actor = yield* CurrentActor
  for (const permission of wanted.permissions) yield* permit(actor, permission)
  yield* requireLimitable(wanted)
  if (actor.id === adminTokenActor.id) yield* noticeRotation
  const now = yield* Clock.currentTimeMillis
  const token: ApiToken = {
    id: yield* newId("token"),
    owner: actor.id,
    name,
    permissions: [...new Set(wanted.permissions)],
    collections: collections === undefined ? null : [...new Set(collections)],
    createdAt: now,
    expiresAt: expiresInDays === undefined ? null : now + Duration.toMillis(Duration.days(expiresInDays)),
    usedAt: null,
  }
  const { secret, hash } = yield* newSecret(prefix)
  yield* writeAll(yield* requireStillSignedIn, (yield* ApiTokens).add(hash, token))
  return { ...token, token: secret }
})

/** Invitations, reset links and preview links that were made with it end too, and its schedules are held. */
export const revokeToken = Effect.fn("revokeToken")(function* (id: string) {
  if (!(yield* listTokens).some((token) => token.id === id)) return yield* missing("token", id)
  yield* writeAll(
    (yield* ApiTokens).revoke(id, yield* Clock.currentTimeMillis),
    (yield* SignIns).dropLinks(id),
    (yield* PreviewLinks).endUnauthorized(),
  )
  yield* holdUnauthorized
})

/** The token's owner, with those of its permissions that their role has today. */
const actorOfToken = Effect.fnUntraced(function* (secret: string) {
  const tokens = yield* ApiTokens
  const now = yield* Clock.currentTimeMillis
  const found = secret.startsWith(prefix) ? yield* tokens.find(sha256(secret), now) : undefined
  if (found === undefined) return undefined
  const { token, person } = found
  const owner = token.owner === adminTokenActor.id ? adminTokenActor : person && actorOf({ ...person, id: token.owner })
  const present = yield* adminTokenHash
  const isRotated = owner === adminTokenActor && (found.adminTokenHash ?? present) !== present
  if (owner === undefined || isRotated) return undefined

  if ((token.usedAt ?? 0) + usedAtPrecisionMs <= now) {
    yield* (yield* Background).run(writeAll(tokens.markUsed(token.id, now)))
  }
  const actor: Actor = {
    ...owner,
    token: token.id,
    tokenName: token.name,
    permissions: token.permissions.filter((held) => owner.permissions.includes(held)),
    ...(token.collections && { collections: token.collections }),
  }
  return actor
})

export const isPreviewToken = (secret: string) => Effect.map(actorOfToken(secret), onlyPreviews)

export const actorOfBearer = Effect.fnUntraced(function* (secret: string) {
  return (yield* isAdminToken(secret)) ? adminTokenActor : yield* actorOfToken(secret)
})

/** For the routes outside the contract, which have no middleware to read it. */
export const presentedBearer = HttpServerRequest.useSync(
  ({ headers }) => /^bearer +(.+)/i.exec(headers.authorization ?? "")?.[1],
)

/** A new SITE_ADMIN_TOKEN is like a password reset: whoever had the old one must keep nothing that they made with it. */
import * as Effect from "effect/Effect"
import { Batch } from "../../../services/platform/Batch.ts"
import { adminTokenActor } from "../../../services/site/Access.ts"
import { ApiTokens } from "../../../services/site/ApiTokens.ts"
import { holdUnauthorized } from "../publish/holdSchedules.ts"
import { lockingOut } from "./lockOut.ts"
import { adminTokenHash } from "./secrets.ts"

/** Call it before a link is trusted, and before the admin token makes a token or a link, which it would end later. */
export const noticeRotation = Effect.gen(function* () {
  const tokens = yield* ApiTokens
  const [seen, present] = [yield* tokens.adminTokenHash, yield* adminTokenHash]
  if (seen === present) return
  const ending = seen === null ? [] : yield* lockingOut(adminTokenActor.id)
  yield* (yield* Batch).write(tokens.replaceAdminTokenHash(seen, present), ending)
  if (seen !== null) yield* holdUnauthorized
}).pipe(
  // Another request noticed it first.
  Effect.catchTag("GuardFailed", () => Effect.void),
)

export const tendAdminToken = { name: "admin token", every: "1 minute", run: noticeRotation } as const

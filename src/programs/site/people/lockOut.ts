/** The writes that revoke an account's sign-ins, tokens and links. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { ApiTokens } from "../../../services/site/ApiTokens.ts"
import { Passkeys } from "../../../services/site/Passkeys.ts"
import { PreviewLinks } from "../../../services/site/public/PreviewLinks.ts"
import { SignIns } from "../../../services/site/SignIns.ts"

/** Invitations and reset links: those for the person, and those that they or their tokens made for others. */
export const droppingLinks = Effect.fnUntraced(function* (personId: string) {
  const signIns = yield* SignIns
  const tokens = yield* (yield* ApiTokens).list(personId)
  const issuers = tokens.filter(({ permissions }) => permissions.includes("people")).map(({ id }) => id)
  return [personId, ...issuers].flatMap((id) => signIns.dropLinks(id))
})

/** Every sign-in, passkey, token and link. */
export const lockingOut = Effect.fnUntraced(function* (personId: string) {
  return [
    ...(yield* SignIns).endAll(personId),
    ...(yield* Passkeys).removeAll(personId),
    ...(yield* droppingLinks(personId)),
    ...(yield* ApiTokens).revokeAll(personId, yield* Clock.currentTimeMillis),
    ...(yield* PreviewLinks).endUnauthorized(personId),
  ]
})

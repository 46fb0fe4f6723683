/** Adding a passkey, and signing in with one. Each takes two requests: one for a challenge, and one with its answer. */
import * as Clock from "effect/Clock"
import { SecureRandom } from "effect/crypto/SecureRandom"
import * as Effect from "effect/Effect"
import * as Base64Url from "effect/encoding/Base64Url"
import * as Schema from "effect/Schema"
import { deviceOf } from "../../../lib/site/UserAgents.ts"
import { BadRequest, Conflict, missing, Unauthorized } from "../../../services/platform/Refusals.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import type { PasskeyAnswer } from "../../../services/site/api/AccountApi.ts"
import { type Passkey, Passkeys } from "../../../services/site/Passkeys.ts"
import { People } from "../../../services/site/People.ts"
import { recentSignInMs, SignIns } from "../../../services/site/SignIns.ts"
import { challengeLifetimeMs, WebAuthn } from "../../../services/site/WebAuthn.ts"
import { requestOrigin } from "../public/origins.ts"
import { currentSignIn, newSignIn, presentedSignIn } from "./browser.ts"
import { requireAdmitted, writeAll } from "./refusals.ts"
import { throttleStranger } from "./throttle.ts"

const challengesPerAddress = 100

const beginCeremony = Effect.fnUntraced(function* (personId: string | null) {
  const origin = yield* requestOrigin
  if (/^[\d.]+$|^\[/.test(new URL(origin).hostname)) {
    return yield* new BadRequest({ message: "Passkeys need a host name. Open the console at one, such as localhost." })
  }
  const challenge = Base64Url.encode(yield* (yield* SecureRandom).randomBytes(32))
  const now = yield* Clock.currentTimeMillis
  yield* writeAll((yield* Passkeys).issueChallenge(challenge, personId, now, now + challengeLifetimeMs))
  return { origin, challenge }
})

const signInWithin = Effect.fnUntraced(function* (ageMs: number) {
  const signIn = yield* currentSignIn
  if (signIn !== undefined && signIn.createdAt + ageMs > (yield* Clock.currentTimeMillis)) return signIn
  return yield* new Conflict({ message: "Sign in again to add a passkey.", reason: { _tag: "SignInAgain" } })
})

export const ownPasskeys = CurrentActor.use(({ id }) => Passkeys.use(({ list }) => list(id)))

export const creationOptions = Effect.gen(function* () {
  const { person } = yield* signInWithin(recentSignInMs)
  const ceremony = yield* beginCeremony(person.id)
  const options = (yield* WebAuthn).creationOptions(ceremony, person, yield* ownPasskeys)
  return { challenge: ceremony.challenge, options }
})

/** The person has just used it, so this sign-in counts as made with it. */
export const addPasskey = Effect.fn("addPasskey")(function* ({ challenge, credential }: PasskeyAnswer, name?: string) {
  const passkeys = yield* Passkeys
  const signIn = yield* signInWithin(recentSignInMs + challengeLifetimeMs)
  const [origin, now] = [yield* requestOrigin, yield* Clock.currentTimeMillis]
  const verified = yield* Effect.mapError(
    (yield* WebAuthn).verifyCreation({ origin, challenge }, credential),
    ({ message }) => new BadRequest({ message: `The passkey was not accepted: ${message.slice(0, 300)}` }),
  )
  const passkey: Passkey = {
    ...verified,
    personId: signIn.person.id,
    name: name ?? deviceOf(signIn.userAgent),
    host: new URL(origin).hostname,
    createdAt: now,
    usedAt: null,
  }
  yield* writeAll(
    passkeys.useChallenge(challenge, passkey.personId, now),
    (yield* SignIns).usePasskey(signIn.id, passkey.id, now),
    passkeys.add(passkey),
  )
  return passkey
})

export const removePasskey = Effect.fn("removePasskey")(function* (id: string) {
  const passkey = (yield* ownPasskeys).find((own) => own.id === id) ?? (yield* missing("passkey", id))
  yield* writeAll(
    (yield* Passkeys).remove(passkey.personId, id),
    (yield* SignIns).endOthers(passkey.personId, (yield* presentedSignIn) ?? "", id),
  )
})

export const signInOptions = Effect.gen(function* () {
  yield* throttleStranger("challenge", challengesPerAddress)
  const ceremony = yield* beginCeremony(null)
  return { challenge: ceremony.challenge, options: (yield* WebAuthn).requestOptions(ceremony) }
})

const hasId = Schema.is(Schema.Struct({ id: Schema.String }))

export const signIn = Effect.fn("signInWithPasskey")(function* ({ challenge, credential }: PasskeyAnswer) {
  const passkeys = yield* Passkeys
  const passkey = hasId(credential) ? yield* passkeys.get(credential.id) : undefined
  const person = passkey && (yield* (yield* People).get(passkey.personId))
  if (passkey === undefined || person === undefined) {
    return yield* new Unauthorized({ message: "This site does not know that passkey. It may have been removed." })
  }
  const counter = yield* Effect.mapError(
    (yield* WebAuthn).verifyAssertion({ origin: yield* requestOrigin, challenge }, credential, passkey),
    () => new Unauthorized({ message: "The passkey was not accepted. Try again." }),
  )
  yield* requireAdmitted(person)
  const now = yield* Clock.currentTimeMillis
  const { write, handOver } = yield* newSignIn(person.id, { method: "passkey", passkeyId: passkey.id })
  yield* writeAll(passkeys.useChallenge(challenge, null, now), passkeys.markUsed(passkey.id, counter, now), write)
  yield* handOver
  return person
})

/** Whoever asks from a browser must have used a passkey there, which shows that they will not shut themselves out. */
export const requirePasskeys = Effect.fn("requirePasskeys")(function* (required: boolean) {
  if (required && (yield* currentSignIn)?.method === "password") {
    return yield* new Conflict({ message: "Add a passkey of your own, or sign in with it, before you require them." })
  }
  yield* writeAll((yield* Passkeys).require(required))
})

import { Password } from "effect/crypto/Password"
import * as Effect from "effect/Effect"
import { invalid, Unauthorized } from "../../../services/platform/Refusals.ts"
import { CurrentActor } from "../../../services/site/Access.ts"
import { People } from "../../../services/site/People.ts"
import { SignIns } from "../../../services/site/SignIns.ts"
import { clearCookie, currentSignIn, newSignIn, presentedSignIn } from "./browser.ts"
import { droppingLinks, lockingOut } from "./lockOut.ts"
import { existingPerson } from "./manage.ts"
import { requireAdmitted, writeAll } from "./refusals.ts"
import { spendAttempt } from "./throttle.ts"

export const hashPassword = (password: string): Effect.Effect<string, never, Password> =>
  Effect.orDie(Password.use(({ hash }) => hash(password)))

/** Takes as long without a hash as with one, so that the time does not tell who has an account. */
const isRight = (password: string, hash: string | null | undefined): Effect.Effect<boolean, never, Password> =>
  hash ? Effect.orDie(Password.use(({ verify }) => verify(password, hash))) : Effect.as(hashPassword(password), false)

export const signIn = Effect.fn("signIn")(function* (email: string, password: string) {
  const people = yield* People
  const refund = yield* spendAttempt(email)
  const person = yield* people.withEmail(email)
  if (!(yield* isRight(password, person?.passwordHash)) || person === undefined) {
    return yield* new Unauthorized({ message: "The email or the password is wrong." })
  }
  yield* requireAdmitted(person)
  const { write, handOver } = yield* newSignIn(person.id)
  yield* writeAll(people.requirePassword(person), refund, write)
  yield* handOver
  return person
})

export const signOut = Effect.gen(function* () {
  const hash = yield* presentedSignIn
  if (hash !== undefined) yield* writeAll((yield* SignIns).end(hash))
  yield* clearCookie
})

const settingPassword = Effect.fnUntraced(function* (personId: string, password: string) {
  return (yield* People).change(personId, { passwordHash: yield* hashPassword(password) })
})

/** A reset revokes the account's sign-ins, tokens and links, since somebody else may have had the account. */
export const replacingPassword = Effect.fnUntraced(function* (personId: string, password: string) {
  return [...(yield* settingPassword(personId, password)), ...(yield* lockingOut(personId))]
})

/** Ends the person's other sign-ins. Their tokens go on working. */
export const changePassword = Effect.fn("changePassword")(function* (current: string, password: string) {
  const person = yield* existingPerson((yield* CurrentActor).id)
  const refund = yield* spendAttempt(person.email)
  if (person.passwordHash !== null && !(yield* isRight(current, person.passwordHash))) {
    return yield* invalid(["current"], "The current password is wrong.")
  }
  const { write, handOver } = yield* newSignIn(person.id, yield* currentSignIn)
  yield* writeAll(
    (yield* People).requirePassword(person),
    refund,
    yield* settingPassword(person.id, password),
    (yield* SignIns).endAll(person.id),
    yield* droppingLinks(person.id),
    write,
  )
  yield* handOver
})

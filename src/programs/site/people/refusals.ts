/** What to say when a guard refuses a write to people, sign-ins, passkeys or tokens. */
import * as Effect from "effect/Effect"
import { Batch, type GuardFailed, type Write } from "../../../services/platform/Batch.ts"
import { Conflict, Forbidden } from "../../../services/platform/Refusals.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"
import type { Person } from "../../../services/site/model/Person.ts"

const explanations: Partial<Record<string, (detail: string) => string>> = {
  email: (email) => `Someone already has the email ${email}.`,
  "last-admin": (name) => `${name} is the last admin who can sign in. Make someone else an admin first.`,
  "set-up": () => "The site is already set up. Sign in instead.",
  password: () => "The password was changed meanwhile.",
  "passkey-required": () => "This site requires your passkey. If you have lost it, ask an admin for a reset link.",
  "signed-in": () => "You were signed out meanwhile.",
  challenge: () => "That took too long, or was sent twice. Try again.",
  "new-passkey": () => "That passkey has been added already.",
  "known-passkey": () => "That passkey was removed meanwhile.",
  "passkey-count": (most) => `A person can have ${most} passkeys at most. Remove one first.`,
  "last-passkey": () => "This site requires a passkey. Add another before you remove this one.",
  "admin-passkey": () => "No admin has a passkey yet. Add one first, to see that passkeys work at this address.",
  link: () => "This link has been used.",
}

export const explained = (failed: GuardFailed): Conflict =>
  new Conflict({ message: explanations[failed.guard]?.(failed.detail) ?? failed.message })

export const writeAll = (...writes: ReadonlyArray<Write>): Effect.Effect<void, Conflict | StorageError, Batch> =>
  Batch.use((batch) => batch.write(...writes)).pipe(Effect.catchTag("GuardFailed", explained))

/** Only for someone who has shown who they are, since it tells that the account exists. */
export const requireAdmitted = ({ suspended }: Person): Effect.Effect<void, Forbidden> =>
  suspended
    ? Effect.fail(new Forbidden({ message: "The site was restored from a backup. Ask an admin to let you in again." }))
    : Effect.void

/** What to say when a guard refuses a write to people, sign-ins or tokens. */
import * as Effect from "effect/Effect"
import { Batch, type GuardFailed, type Write } from "../../../services/platform/Batch.ts"
import { Conflict } from "../../../services/platform/Refusals.ts"
import type { StorageError } from "../../../services/platform/StorageError.ts"

const explanations: Partial<Record<string, (detail: string) => string>> = {
  email: (email) => `Someone already has the email ${email}.`,
  "last-admin": (name) => `${name} is the last admin who can sign in. Make someone else an admin first.`,
  "set-up": () => "The site is already set up. Sign in instead.",
  password: () => "The password was changed meanwhile.",
  link: () => "This link has been used.",
}

export const explained = (failed: GuardFailed): Conflict =>
  new Conflict({ message: explanations[failed.guard]?.(failed.detail) ?? failed.message })

export const writeAll = (...writes: ReadonlyArray<Write>): Effect.Effect<void, Conflict | StorageError, Batch> =>
  Batch.use((batch) => batch.write(...writes)).pipe(Effect.catchTag("GuardFailed", explained))

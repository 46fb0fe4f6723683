import * as Schema from "effect/Schema"
import * as SchemaTransformation from "effect/SchemaTransformation"
import type { Role } from "../Access.ts"
import { limits } from "./Limits.ts"

export interface Person {
  readonly id: string
  readonly email: string
  readonly name: string
  readonly role: Role
  /** Null until they have followed their invitation. */
  readonly passwordHash: string | null
  readonly createdAt: number
  /** A restore brought them, and no admin has let them in yet. */
  readonly suspended: boolean
}

/** Both ways, since a client checks what it encodes before it sends it. */
const tidied = (tidy: (typed: string) => string, to: Schema.String): Schema.Codec<string, string> => {
  const transformation = SchemaTransformation.transform({ decode: tidy, encode: tidy })
  return Schema.String.pipe(Schema.decodeTo(to, transformation), Schema.decodeTo(Schema.String, transformation))
}

/** It only names a person at sign-in. Pawl sends no mail. */
export const Email = tidied(
  (typed) => typed.trim().normalize("NFC").toLowerCase(),
  Schema.String.check(
    Schema.isMaxLength(254),
    Schema.isPattern(/^[^\s@\p{C}]+@[^\s@\p{C}]+$/u, { message: "Expected an email address" }),
  ),
)

export const Name = tidied(
  (typed) => typed.replace(/[\p{Cc}\s]+/gu, " ").trim(),
  Schema.String.check(Schema.isMaxLength(200), Schema.isPattern(/\S/, { message: "Expected a name" })),
)

/** It has its own message, since the default one could quote the password. */
export const NewPassword = Schema.String.check(
  Schema.isBetweenLength(limits.minPasswordLength, limits.passwordLength, {
    message: `Expected ${limits.minPasswordLength} to ${limits.passwordLength} characters`,
  }),
)

export const LinkPurpose = Schema.Literals(["setup", "invitation", "reset", "sign-in"])
export type LinkPurpose = typeof LinkPurpose.Type

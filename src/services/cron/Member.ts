/** Who may use the cron Worker: a named token, or a person whom Cloudflare Access has signed in. */
import * as Schema from "effect/Schema"
import { Instant } from "../platform/Instant.ts"
import { AppName } from "./JobsFile.ts"

export const Role = Schema.Literals(["viewer", "operator", "scheduler", "admin"])
export type Role = typeof Role.Type

/** No token's name has an `@` or a bracket, so none can pass for a person or for the operator token. */
export const TokenName = Schema.String.check(
  Schema.isPattern(/^[A-Za-z0-9](?:[\w .-]{0,62}[\w.-])?$/, {
    expected: "up to 64 letters, digits, spaces, dots, dashes and underscores",
  }),
)

export const Email = Schema.String.check(
  Schema.isPattern(/^[!-?A-~]{1,64}@[A-Za-z0-9.-]{1,180}$/, { expected: "an email address, or *@ and a domain" }),
)

export const Apps = Schema.Array(AppName).check(Schema.isMinLength(1), Schema.isMaxLength(100))

export const Member = Schema.Struct({
  name: Schema.String,
  role: Role,
  apps: Schema.NullOr(Schema.Array(Schema.String)).annotate({ description: "Null for every app." }),
  createdAt: Instant,
  createdBy: Schema.String,
  usedAt: Schema.NullOr(Instant).annotate({ description: "To within an hour." }),
})
export type Member = typeof Member.Type

export interface StoredMember extends Member {
  /** The SHA-256 of a token that works. */
  readonly hash?: string | undefined
  readonly revokedAt?: number | undefined
  /** The keys of the last changes under this name, oldest first. */
  readonly keys: ReadonlyArray<string>
}

export const tokenPrefix = "pawl_cron_"

export const isPerson = ({ name }: Pick<Member, "name">): boolean => name.includes("@")

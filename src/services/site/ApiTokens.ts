import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Write } from "../platform/Batch.ts"
import type { StorageError } from "../platform/StorageError.ts"
import type { Permission } from "./Access.ts"
import type { Person } from "./model/Person.ts"

export interface ApiToken {
  readonly id: string
  /** A person's id, or that of SITE_ADMIN_TOKEN's actor. */
  readonly owner: string
  readonly name: string
  readonly permissions: ReadonlyArray<Permission>
  /** The only ones that it may reach, or null for all. */
  readonly collections: ReadonlyArray<string> | null
  readonly createdAt: number
  readonly expiresAt: number | null
  /** To within an hour. */
  readonly usedAt: number | null
}

export interface FoundToken {
  readonly token: ApiToken
  /** Its owner, if that is a person. */
  readonly person: Pick<Person, "name" | "role"> | undefined
  readonly adminTokenHash: string | null
}

export class ApiTokens extends Context.Service<
  ApiTokens,
  {
    /** One that has not expired. */
    find(secretHash: string, now: number): Effect.Effect<FoundToken | undefined, StorageError>
    /** Newest first. Without an owner, everyone's. */
    list(owner?: string): Effect.Effect<ReadonlyArray<ApiToken>, StorageError>
    /** Also of those that were revoked, or that a restored history names. */
    readonly names: Effect.Effect<ReadonlyArray<Pick<ApiToken, "id" | "owner" | "name">>, StorageError>
    add(secretHash: string, token: ApiToken): Write
    markUsed(id: string, now: number): Write
    revoke(id: string, now: number): Write
    revokeAll(owner: string, now: number): Write
    /** Of SITE_ADMIN_TOKEN as it was last seen. Null until it has been. */
    readonly adminTokenHash: Effect.Effect<string | null, StorageError>
    /** Has a guard that the hash is still `from`. */
    replaceAdminTokenHash(from: string | null, to: string): Write
  }
>()("pawl/site/ApiTokens") {}

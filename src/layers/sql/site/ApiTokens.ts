import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import type { Write } from "../../../services/platform/Batch.ts"
import type { Role } from "../../../services/site/Access.ts"
import { type ApiToken, ApiTokens, type FoundToken } from "../../../services/site/ApiTokens.ts"
import { storeLayer } from "../Database.ts"

interface TokenRow extends Omit<ApiToken, "permissions" | "collections"> {
  readonly permissions: string
  readonly collections: string | null
}
type OwnerRow = { ownerName: string; role: Role } | { ownerName: null; role: null }
type FoundRow = TokenRow & OwnerRow & Pick<FoundToken, "adminTokenHash">

const tokenOf = ({ permissions, collections, ...row }: TokenRow): ApiToken => ({
  ...row,
  permissions: JSON.parse(permissions),
  collections: JSON.parse(collections ?? "null"),
})

const foundOf = ({ ownerName, role, adminTokenHash, ...row }: FoundRow): FoundToken => ({
  token: tokenOf(row),
  person: role === null ? undefined : { name: ownerName, role },
  adminTokenHash,
})

export const layer = storeLayer(ApiTokens, ({ sql, all, first, guard }) => {
  const columns =
    sql.literal(`t.id, t.user_id AS owner, t.name, t.permissions, t.collections, t.created_at AS createdAt,
                               t.expires_at AS expiresAt, t.used_at AS usedAt`)
  // Overwriting the hash means that the secret no longer finds the row.
  const revokeWhere = (condition: Fragment, now: number): Write => [
    sql`UPDATE api_tokens SET revoked_at = ${now}, secret_hash = id WHERE revoked_at IS NULL AND ${condition}`,
  ]
  return ApiTokens.of({
    find: (secretHash, now) =>
      first(sql<FoundRow>`
        SELECT ${columns}, u.name AS ownerName, u.role, (SELECT admin_token_hash FROM site_state) AS adminTokenHash
        FROM api_tokens t LEFT JOIN users u ON u.id = t.user_id AND u.removed_at IS NULL
        WHERE t.secret_hash = ${secretHash} AND (t.expires_at IS NULL OR t.expires_at > ${now})`).pipe(
        Effect.map((row) => row && foundOf(row)),
      ),
    list: (owner) =>
      all(sql<TokenRow>`SELECT ${columns} FROM api_tokens t
                        WHERE t.revoked_at IS NULL AND t.user_id = coalesce(${owner ?? null}, t.user_id) ORDER BY t.id DESC`).pipe(
        Effect.map((rows) => rows.map(tokenOf)),
      ),
    names: all(sql<Pick<ApiToken, "id" | "owner" | "name">>`SELECT id, user_id AS owner, name FROM token_names`),
    add: (secretHash, { id, owner, name, permissions, collections, createdAt, expiresAt }) => [
      sql`INSERT INTO api_tokens (id, secret_hash, user_id, name, permissions, collections, created_at, expires_at)
          VALUES (${id}, ${secretHash}, ${owner}, ${name}, ${JSON.stringify(permissions)},
            ${collections && JSON.stringify(collections)}, ${createdAt}, ${expiresAt})`,
    ],
    markUsed: (id, now) => [sql`UPDATE api_tokens SET used_at = ${now} WHERE id = ${id}`],
    revoke: (id, now) => revokeWhere(sql`id = ${id}`, now),
    revokeAll: (owner, now) => revokeWhere(sql`user_id = ${owner}`, now),
    adminTokenHash: first(sql<{ hash: string | null }>`SELECT admin_token_hash AS hash FROM site_state`).pipe(
      Effect.map((row) => row?.hash ?? null),
    ),
    replaceAdminTokenHash: (from, to) => [
      guard("admin-token", sql`SELECT 'changed' FROM site_state WHERE admin_token_hash IS NOT ${from}`),
      sql`UPDATE site_state SET admin_token_hash = ${to}`,
    ],
  })
})

import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import type { Write } from "../../../services/platform/Batch.ts"
import type { Role } from "../../../services/site/Access.ts"
import { type ApiToken, ApiTokens } from "../../../services/site/ApiTokens.ts"
import { storeLayer } from "../Database.ts"

type TokenRow = Omit<ApiToken, "permissions"> & { readonly permissions: string }
type OwnerRow = { ownerName: string; role: Role } | { ownerName: null; role: null }

const tokenOf = ({ id, owner, name, permissions, createdAt, expiresAt, usedAt }: TokenRow): ApiToken => ({
  id,
  owner,
  name,
  permissions: JSON.parse(permissions),
  createdAt,
  expiresAt,
  usedAt,
})

export const layer = storeLayer(ApiTokens, ({ sql, all, first }) => {
  const columns = sql.literal(`t.id, t.user_id AS owner, t.name, t.permissions, t.created_at AS createdAt,
                               t.expires_at AS expiresAt, t.used_at AS usedAt`)
  // Overwriting the hash means that the secret no longer finds the row.
  const revokeWhere = (condition: Fragment, now: number): Write => [
    sql`UPDATE api_tokens SET revoked_at = ${now}, secret_hash = id WHERE revoked_at IS NULL AND ${condition}`,
  ]
  return ApiTokens.of({
    find: (secretHash, now) =>
      first(sql<TokenRow & OwnerRow>`
        SELECT ${columns}, u.name AS ownerName, u.role FROM api_tokens t
        LEFT JOIN users u ON u.id = t.user_id AND u.removed_at IS NULL
        WHERE t.secret_hash = ${secretHash} AND (t.expires_at IS NULL OR t.expires_at > ${now})`).pipe(
        Effect.map(
          (row) =>
            row && {
              token: tokenOf(row),
              person: row.role === null ? undefined : { name: row.ownerName, role: row.role },
            },
        ),
      ),
    list: (owner) =>
      all(sql<TokenRow>`SELECT ${columns} FROM api_tokens t
                        WHERE t.revoked_at IS NULL AND t.user_id = coalesce(${owner ?? null}, t.user_id) ORDER BY t.id DESC`).pipe(
        Effect.map((rows) => rows.map(tokenOf)),
      ),
    names: all(sql<Pick<ApiToken, "id" | "owner" | "name">>`SELECT id, user_id AS owner, name FROM token_names`),
    add: (secretHash, { id, owner, name, permissions, createdAt, expiresAt }) => [
      sql`INSERT INTO api_tokens (id, secret_hash, user_id, name, permissions, created_at, expires_at)
          VALUES (${id}, ${secretHash}, ${owner}, ${name}, ${JSON.stringify(permissions)}, ${createdAt}, ${expiresAt})`,
    ],
    markUsed: (id, now) => [sql`UPDATE api_tokens SET used_at = ${now} WHERE id = ${id}`],
    revoke: (id, now) => revokeWhere(sql`id = ${id}`, now),
    revokeAll: (owner, now) => revokeWhere(sql`user_id = ${owner}`, now),
  })
})

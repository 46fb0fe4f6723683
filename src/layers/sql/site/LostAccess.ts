/** A schedule or a preview link acts later on behalf of whoever made it, and only while they could still make it. */
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import { type Permission, Role, rolePermissions } from "../../../services/site/Access.ts"
import { accountOf } from "./People.ts"

/** Expressions for who made it, with which API token if any, and whose document it is. */
interface Made {
  readonly by: Fragment
  readonly token: Fragment
  readonly owner: Fragment
}

/**
 * Whether the maker was removed, their token revoked, or their role now lacks the permission. A person or token that
 * this deployment never had, as after a restore elsewhere, has lost nothing.
 */
export const lostAccess = (sql: SqlClient, { by, token, owner }: Made, permission: Permission): Fragment => {
  const lacks = (needed: Permission): Fragment =>
    sql`maker.role NOT IN ${sql.in(Role.literals.filter((role) => rolePermissions[role].includes(needed)))}`
  return sql`(
    EXISTS (SELECT 1 FROM api_tokens made_with WHERE made_with.id = ${token} AND made_with.revoked_at IS NOT NULL)
    OR EXISTS (SELECT 1 FROM users maker WHERE maker.id = ${accountOf(sql, by)}
      AND (maker.removed_at > 0 OR ${lacks(permission)} OR (maker.id <> ${accountOf(sql, owner)} AND ${lacks("others")}))))`
}

import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment, Statement } from "effect/sql/Statement"
import type { Person } from "../../../services/site/model/Person.ts"
import { type Named, People } from "../../../services/site/People.ts"
import { storeLayer } from "../Database.ts"
import { among } from "./backup/Keys.ts"

type PersonRow = Omit<Person, "suspended"> & { readonly suspended: number }

export const personOf = (row: PersonRow): Person => ({ ...row, suspended: row.suspended === 1 })

const peopleWhere = (sql: SqlClient, condition: Fragment): Statement<PersonRow> => sql<PersonRow>`
  SELECT id, email, name, role, password_hash AS passwordHash, created_at AS createdAt, suspended FROM users
  WHERE removed_at IS NULL AND ${condition} ORDER BY created_at, id`

/** The id of the present account of whoever had this id. */
export const accountOf = (sql: SqlClient, id: Fragment): Fragment =>
  sql`coalesce((SELECT former.same_as FROM users former WHERE former.id = ${id}), ${id})`

/** A list for IN, of a person's id and those of their former accounts. */
export const idsOf = (sql: SqlClient, person: string): Fragment =>
  sql`(SELECT ${person} AS id UNION ALL SELECT id FROM users WHERE same_as = ${person})`

export const layer = storeLayer(People, ({ sql, all, first, guard }) => {
  const one = (condition: Fragment) => Effect.map(first(peopleWhere(sql, condition)), (row) => row && personOf(row))
  const admins = sql`SELECT * FROM users WHERE role = 'admin' AND removed_at IS NULL`
  const freeEmail = (id: string, email: string | null): Statement<unknown> =>
    guard("email", sql`SELECT email FROM users WHERE email = ${email} AND id <> ${id}`)
  // An invited admin may never sign in, so only another admin who can counts.
  const anotherAdmin = (id: string): Statement<unknown> =>
    guard(
      "last-admin",
      sql`SELECT name FROM (${admins}) leaving WHERE id = ${id} AND NOT EXISTS (
            SELECT 1 FROM (${admins}) WHERE id <> ${id}
              AND (password_hash NOTNULL OR leaving.password_hash ISNULL) AND suspended <= leaving.suspended)`,
    )
  const removeWhere = (condition: Fragment, now: number): Statement<unknown> =>
    sql`UPDATE users SET former_email = email, email = NULL, password_hash = NULL, removed_at = ${now} WHERE ${condition}`

  return People.of({
    get: (id) => one(sql`id = ${id}`),
    withEmail: (email) => one(sql`email = ${email}`),
    list: Effect.map(all(peopleWhere(sql, sql`true`)), (rows) => rows.map(personOf)),
    names: all(sql<Omit<Named, "isPresent"> & { removedAt: number | null }>`
      SELECT u.id, coalesce(present.name, u.name) AS name, u.same_as AS sameAs, u.removed_at AS removedAt FROM users u
      LEFT JOIN users present ON present.id = u.same_as`).pipe(
      Effect.map((rows) => rows.map(({ removedAt, ...row }) => ({ ...row, isPresent: removedAt === null }))),
    ),
    accountOf: (id) =>
      Effect.map(all(sql<{ id: string }>`SELECT ${accountOf(sql, sql`${id}`)} AS id`), ([account]) => account!.id),
    add: ({ id, email, name, role, passwordHash, createdAt }) => [
      freeEmail(id, email),
      sql`INSERT INTO users (id, email, name, role, password_hash, created_at)
          VALUES (${id}, ${email}, ${name}, ${role}, ${passwordHash}, ${createdAt})`,
      sql`UPDATE users SET same_as = ${id}, former_email = NULL
          WHERE coalesce(same_as, id) IN (SELECT id FROM users WHERE former_email = ${email})`,
    ],
    change: (id, { email = null, name = null, role = null, passwordHash = null }) => [
      freeEmail(id, email),
      ...(role === null || role === "admin" ? [] : [anotherAdmin(id)]),
      sql`UPDATE users SET email = coalesce(${email}, email), name = coalesce(${name}, name),
            role = coalesce(${role}, role), password_hash = coalesce(${passwordHash}, password_hash)
          WHERE id = ${id} AND removed_at IS NULL`,
    ],
    remove: (id, now) => [anotherAdmin(id), removeWhere(sql`id = ${id}`, now)],
    admit: (id) => [sql`UPDATE users SET suspended = 0 WHERE id = ${id}`],
    removeSuspended: (ids, now) => [
      removeWhere(sql`suspended AND removed_at IS NULL AND id ${among(sql, ids)}`, now),
      sql`DELETE FROM passkeys WHERE user_id IN (SELECT id FROM users WHERE removed_at IS NOT NULL)`,
    ],
    requireNoAdmin: [guard("set-up", sql`SELECT id FROM (${admins})`)],
    requirePassword: ({ id, passwordHash }) => [
      guard("password", sql`SELECT id FROM users WHERE id = ${id} AND password_hash IS NOT ${passwordHash}`),
    ],
  })
})

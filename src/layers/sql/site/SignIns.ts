import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import type { Person } from "../../../services/site/model/Person.ts"
import { type Allowance, type Link, type SignIn, SignIns } from "../../../services/site/SignIns.ts"
import { storeLayer } from "../Database.ts"
import { peopleWhere } from "./People.ts"

type Row = Person & Pick<SignIn, "consoleSecret">

const signInOf = ({ consoleSecret, ...person }: Row): SignIn => ({ person, consoleSecret })

export const layer = storeLayer(SignIns, ({ sql, first, guard }) => {
  const inForce = (allowances: ReadonlyArray<Allowance>): Fragment => sql`
    SELECT value ->> 'key' AS key, value ->> 'attempts' AS attempts, value ->> 'windowMs' AS millis
    FROM json_each(${JSON.stringify(allowances)})
    WHERE NOT EXISTS (SELECT 1 FROM sign_in_attempts mark WHERE mark.key = value ->> 'waivedBy')`

  return SignIns.of({
    find: (secretHash, now) => {
      const signedIn = sql`id = (SELECT user_id FROM sign_ins WHERE secret_hash = ${secretHash} AND expires_at > ${now})`
      return first(sql<Row>`
        SELECT person.*, secret AS consoleSecret FROM (${peopleWhere(sql, signedIn)}) person
        JOIN console_secrets ON user_id = id`).pipe(Effect.map((row) => row && signInOf(row)))
    },
    begin: (secretHash, personId, now, expiresAt) => [
      sql`DELETE FROM sign_ins WHERE user_id = ${personId} AND expires_at <= ${now}`,
      sql`INSERT INTO sign_ins (secret_hash, user_id, expires_at) VALUES (${secretHash}, ${personId}, ${expiresAt})`,
      sql`INSERT OR IGNORE INTO console_secrets (user_id, secret) VALUES (${personId}, lower(hex(randomblob(32))))`,
    ],
    end: (secretHash) => [sql`DELETE FROM sign_ins WHERE secret_hash = ${secretHash}`],
    endAll: (personId) => [sql`DELETE FROM sign_ins WHERE user_id = ${personId}`],

    link: (secretHash, now) =>
      first(sql<Link>`SELECT purpose, user_id AS personId, issued_by AS issuedBy, expires_at AS expiresAt FROM links
                      WHERE secret_hash = ${secretHash} AND expires_at > ${now}`),
    issueLink: (secretHash, { purpose, personId, issuedBy, expiresAt }) => [
      sql`DELETE FROM links WHERE user_id IS ${personId}`,
      sql`INSERT INTO links (secret_hash, purpose, user_id, issued_by, expires_at)
          VALUES (${secretHash}, ${purpose}, ${personId}, ${issuedBy}, ${expiresAt})`,
    ],
    useLink: (secretHash) => [
      guard("link", sql`SELECT 'used' WHERE NOT EXISTS (SELECT 1 FROM links WHERE secret_hash = ${secretHash})`),
      sql`DELETE FROM links WHERE secret_hash = ${secretHash}`,
    ],
    dropLinks: (personId) => [sql`DELETE FROM links WHERE ${personId} IN (user_id, issued_by)`],

    spend: (allowances, now) => [
      sql`DELETE FROM sign_in_attempts WHERE expires_at <= ${now}`,
      guard(
        "attempts",
        sql`SELECT expires_at FROM (${inForce(allowances)}) CROSS JOIN sign_in_attempts USING (key)
            WHERE count >= attempts ORDER BY expires_at DESC LIMIT 1`,
      ),
      sql`INSERT INTO sign_in_attempts (key, count, expires_at) SELECT key, 1, ${now} + millis FROM (${inForce(allowances)})
          WHERE true ON CONFLICT DO UPDATE SET count = count + 1`,
    ],
    refund: (allowances, mark, markedUntil) => [
      sql`UPDATE sign_in_attempts SET count = count - 1 WHERE key IN (SELECT key FROM (${inForce(allowances)}))`,
      sql`REPLACE INTO sign_in_attempts (key, count, expires_at) VALUES (${mark}, 0, ${markedUntil})`,
    ],
  })
})

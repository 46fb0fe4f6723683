import * as Effect from "effect/Effect"
import type { Fragment } from "effect/sql/Statement"
import {
  type Allowance,
  type Link,
  type ListedSignIn,
  recentSignInMs,
  type SignIn,
  SignIns,
} from "../../../services/site/SignIns.ts"
import { storeLayer } from "../Database.ts"
import { personOf } from "./People.ts"

type Row = Omit<SignIn, "person" | "mustAddPasskey"> & { readonly person: string; readonly mustAddPasskey: number }

const signInOf = ({ person, mustAddPasskey, ...signIn }: Row): SignIn => ({
  ...signIn,
  person: personOf(JSON.parse(person)),
  mustAddPasskey: mustAddPasskey === 1,
})

export const layer = storeLayer(SignIns, ({ sql, all, first, guard }) => {
  const inForce = (allowances: ReadonlyArray<Allowance>): Fragment => sql`
    SELECT value ->> 'key' AS key, value ->> 'attempts' AS attempts, value ->> 'windowMs' AS millis
    FROM json_each(${JSON.stringify(allowances)})
    WHERE NOT EXISTS (SELECT 1 FROM sign_in_attempts mark WHERE mark.key = value ->> 'waivedBy')`

  const columns = sql`s.secret_hash AS id, method, passkey_id AS passkeyId, user_agent AS userAgent, address,
    s.created_at AS createdAt, s.used_at AS usedAt`
  const lacksPasskey = sql`(method = 'password' AND EXISTS (SELECT 1 FROM sign_in_policy WHERE passkeys_required))`
  const works = (now: number): Fragment => sql`s.expires_at > ${now} AND NOT (${lacksPasskey}
    AND (s.created_at <= ${now - recentSignInMs} OR EXISTS (SELECT 1 FROM passkeys WHERE user_id = s.user_id)))`
  const requireWorking = (name: string, id: string, now: number) =>
    guard(name, sql`SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM sign_ins s WHERE secret_hash = ${id} AND ${works(now)})`)

  return SignIns.of({
    find: (secretHash, now) =>
      first(sql<Row>`
        SELECT ${columns}, secret AS consoleSecret, ${lacksPasskey} AS mustAddPasskey,
          json_object('id', u.id, 'email', email, 'name', name, 'role', role, 'passwordHash', password_hash,
            'createdAt', u.created_at, 'suspended', suspended) AS person
        FROM sign_ins s JOIN users u ON u.id = s.user_id JOIN console_secrets USING (user_id)
        WHERE secret_hash = ${secretHash} AND removed_at IS NULL AND ${works(now)}`).pipe(
        Effect.map((row) => row && signInOf(row)),
      ),
    list: (personId, now) =>
      all(sql<ListedSignIn>`
        SELECT ${columns} FROM sign_ins s WHERE user_id = ${personId} AND ${works(now)} ORDER BY used_at DESC`),
    begin: (secretHash, { personId, method, passkeyId, userAgent, address, createdAt, usedAt, expiresAt }) => [
      sql`DELETE FROM sign_ins WHERE user_id = ${personId} AND expires_at <= ${usedAt}`,
      sql`INSERT INTO sign_ins (secret_hash, user_id, method, passkey_id, user_agent, address, created_at, used_at, expires_at)
          VALUES (${secretHash}, ${personId}, ${method}, ${passkeyId}, ${userAgent}, ${address}, ${createdAt}, ${usedAt}, ${expiresAt})`,
      requireWorking("passkey-required", secretHash, usedAt),
      sql`INSERT OR IGNORE INTO console_secrets (user_id, secret) VALUES (${personId}, lower(hex(randomblob(32))))`,
    ],
    markUsed: (id, now) => [sql`UPDATE sign_ins SET used_at = ${now} WHERE secret_hash = ${id}`],
    usePasskey: (id, passkeyId, now) => [
      requireWorking("signed-in", id, now),
      sql`UPDATE sign_ins SET method = 'passkey', passkey_id = ${passkeyId} WHERE secret_hash = ${id}`,
    ],
    end: (id) => [sql`DELETE FROM sign_ins WHERE secret_hash = ${id}`],
    endOthers: (personId, keptId, passkeyId) => [
      sql`DELETE FROM sign_ins WHERE user_id = ${personId} AND secret_hash <> ${keptId}
          AND passkey_id IS coalesce(${passkeyId ?? null}, passkey_id)`,
    ],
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

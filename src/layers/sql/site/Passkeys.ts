import * as Effect from "effect/Effect"
import { maxPasskeys, type Passkey, Passkeys } from "../../../services/site/Passkeys.ts"
import { storeLayer } from "../Database.ts"

export const layer = storeLayer(Passkeys, ({ sql, all, first, read, guard }) => {
  const passkeys = sql`SELECT id, user_id AS personId, name, host, algorithm, public_key AS publicKey, counter,
                         created_at AS createdAt, used_at AS usedAt FROM passkeys`
  const isRequired = sql`SELECT 1 FROM sign_in_policy WHERE passkeys_required`
  const ofAdmins = sql`SELECT 1 FROM passkeys p JOIN users u ON u.id = p.user_id WHERE role = 'admin' AND NOT suspended`

  return Passkeys.of({
    get: (id) => first(sql<Passkey>`${passkeys} WHERE id = ${id}`),
    list: (personId) => all(sql<Passkey>`${passkeys} WHERE user_id = ${personId} ORDER BY created_at`),
    add: ({ id, personId, name, host, algorithm, publicKey, counter, createdAt }) => [
      guard("new-passkey", sql`SELECT id FROM passkeys WHERE id = ${id}`),
      guard(
        "passkey-count",
        sql`SELECT count(*) FROM passkeys WHERE user_id = ${personId} HAVING count(*) >= ${maxPasskeys}`,
      ),
      sql`INSERT INTO passkeys (id, user_id, name, host, algorithm, public_key, counter, created_at)
          VALUES (${id}, ${personId}, ${name}, ${host}, ${algorithm}, ${publicKey}, ${counter}, ${createdAt})`,
    ],
    markUsed: (id, counter, now) => [
      guard("known-passkey", sql`SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM passkeys WHERE id = ${id})`),
      sql`UPDATE passkeys SET counter = max(counter, ${counter}), used_at = ${now} WHERE id = ${id}`,
    ],
    remove: (personId, id) => [
      sql`DELETE FROM passkeys WHERE id = ${id} AND user_id = ${personId}`,
      guard("last-passkey", sql`${isRequired} AND NOT EXISTS (SELECT 1 FROM passkeys WHERE user_id = ${personId})`),
    ],
    removeAll: (personId) => [sql`DELETE FROM passkeys WHERE user_id = ${personId}`],

    issueChallenge: (challenge, personId, now, expiresAt) => [
      sql`DELETE FROM passkey_challenges WHERE expires_at <= ${now}`,
      sql`INSERT INTO passkey_challenges (challenge, user_id, expires_at) VALUES (${challenge}, ${personId}, ${expiresAt})`,
    ],
    useChallenge: (challenge, personId, now) => [
      guard(
        "challenge",
        sql`SELECT 1 WHERE NOT EXISTS (
              SELECT 1 FROM passkey_challenges WHERE challenge = ${challenge} AND user_id IS ${personId} AND expires_at > ${now})`,
      ),
      sql`DELETE FROM passkey_challenges WHERE challenge = ${challenge}`,
    ],

    policy: read([sql`${isRequired}`, sql<{ id: string }>`SELECT DISTINCT user_id AS id FROM passkeys`]).pipe(
      Effect.map(([required, holders]) => ({ required: required.length > 0, holders: holders.map(({ id }) => id) })),
    ),
    require: (required) => [
      ...(required ? [guard("admin-passkey", sql`SELECT 1 WHERE NOT EXISTS (${ofAdmins})`)] : []),
      sql`REPLACE INTO sign_in_policy (id, passkeys_required) VALUES (1, ${Number(required)})`,
    ],
  })
})

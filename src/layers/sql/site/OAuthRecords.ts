/**
 * As much of Workers KV as the OAuth library uses, on D1. The site needs no further binding, and a grant is seen
 * everywhere at once, where KV can take a minute.
 */
import * as Effect from "effect/Effect"
import type { Database } from "../Database.ts"

interface Expiry {
  /** In epoch seconds, or seconds from now. */
  readonly expiration?: number
  readonly expirationTtl?: number
}

export const oauthRecords = ({ sql, all, first, read }: Database["Service"]) => {
  // The library reads the system's clock, so its records must expire by the same one.
  const now = () => Math.floor(Date.now() / 1000)
  const unexpired = () => sql`(expires_at IS NULL OR expires_at > ${now()})`
  return {
    get: async (key: string, { type = "text" } = {}): Promise<unknown> => {
      const query = sql<{ value: string }>`SELECT value FROM oauth_records WHERE key = ${key} AND ${unexpired()}`
      const row = await Effect.runPromise(first(query))
      return row === undefined ? null : type === "json" ? JSON.parse(row.value) : row.value
    },
    put: (key: string, value: string, { expiration, expirationTtl }: Expiry = {}) => {
      const expiresAt = expirationTtl === undefined ? (expiration ?? null) : now() + expirationTtl
      return Effect.runPromise(
        read([
          sql`DELETE FROM oauth_records WHERE expires_at <= ${now()}`,
          sql`REPLACE INTO oauth_records (key, value, expires_at) VALUES (${key}, ${value}, ${expiresAt})`,
        ]),
      )
    },
    delete: (key: string) => Effect.runPromise(all(sql`DELETE FROM oauth_records WHERE key = ${key}`)),
    list: async ({ prefix }: { readonly prefix: string }) => {
      const query = sql`SELECT key AS name FROM oauth_records
                        WHERE key >= ${prefix} AND key < ${`${prefix}\u{10FFFF}`} AND ${unexpired()}`
      return { keys: await Effect.runPromise(all(query)), list_complete: true }
    },
  }
}

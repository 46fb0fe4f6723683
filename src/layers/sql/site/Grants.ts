import * as Effect from "effect/Effect"
import type { TrustedKey } from "../../../services/site/api/PackagesApi.ts"
import { Grants, type InstalledPackage } from "../../../services/site/packages/Grants.ts"
import { storeLayer } from "../Database.ts"
import { entityOf, type EntityRow } from "./Entities.ts"
import { inPackage } from "./StatePaths.ts"

export const layer = storeLayer(Grants, ({ sql, all, guard }) => ({
  installed: all(sql<EntityRow & { granted: string }>`
    SELECT e.id, e.version, e.state, json_object('signer', k.name, 'permissions', json(g.permissions),
      'settings', json(coalesce(g.settings, '{}')), 'memory', json(coalesce(g.memory, '{}'))) AS granted
    FROM entities e
    LEFT JOIN trusted_keys k ON k.key = e.state ->> ${inPackage("key")}
    LEFT JOIN plugin_grants g ON g.plugin = e.id AND g.key IS e.state ->> ${inPackage("key")}
    WHERE e.type = 'package' ORDER BY e.id`).pipe(
    Effect.map((rows) =>
      rows.map((row): InstalledPackage => ({ ...entityOf("package", row), ...JSON.parse(row.granted) })),
    ),
  ),
  keys: all(sql<TrustedKey>`SELECT key, name, trusted_at AS trustedAt FROM trusted_keys ORDER BY trusted_at, key`),
  trust: ({ key, name, trustedAt }) =>
    all(sql<TrustedKey>`
      INSERT INTO trusted_keys VALUES (${key}, ${name}, ${trustedAt})
      ON CONFLICT DO UPDATE SET name = excluded.name RETURNING key, name, trusted_at AS trustedAt`).pipe(
      Effect.map(([trusted]) => trusted!),
    ),
  distrust: (key) => [sql`DELETE FROM trusted_keys WHERE key = ${key}`],
  requireTrusted: (key) =>
    key === null
      ? []
      : [
          guard(
            "trusted",
            sql`SELECT 'its key is no longer trusted' WHERE NOT EXISTS (SELECT 1 FROM trusted_keys WHERE key = ${key})`,
          ),
        ],
  edit: (plugin, key, { permissions, settings = {} }) => [
    sql`DELETE FROM plugin_grants WHERE plugin = ${plugin} AND key IS NOT ${key}`,
    sql`INSERT INTO plugin_grants (plugin, key) VALUES (${plugin}, ${key}) ON CONFLICT DO NOTHING`,
    sql`UPDATE plugin_grants SET settings = json_patch(settings, ${JSON.stringify(settings)}),
          permissions = coalesce(${permissions ? JSON.stringify(permissions) : null}, permissions)
        WHERE plugin = ${plugin}`,
  ],
  remember: (plugin, memory) => [
    sql`UPDATE plugin_grants SET memory = ${JSON.stringify(memory)} WHERE plugin = ${plugin}`,
  ],
  forget: (plugin) => [sql`DELETE FROM plugin_grants WHERE plugin = ${plugin}`],
}))

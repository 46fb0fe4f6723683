import { env } from "cloudflare:workers"
import { expect, it } from "vitest"
import firstMigration from "../../migrations/0001_guards.sql"

it("applies every migration to D1", async () => {
  const { results } = await env.DB.prepare("SELECT name FROM d1_migrations ORDER BY id").all()
  expect(results.map(({ name }) => name)).toEqual(env.MIGRATIONS.map(({ name }) => name))
  expect(firstMigration).toContain(env.MIGRATIONS[0].queries[0].slice(-20))
})

import { readdir, readFile } from "node:fs/promises"
import { join } from "node:path"
import { loadWrangler } from "./wranglerConfig.ts"

/** Applies each migration once, in one batch with its row in the table that `wrangler d1 migrations` keeps. */
export const migrateLocally = async (database: D1Database, directory: string): Promise<void> => {
  await database.exec(
    "CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)",
  )
  const applied = (await database.prepare("SELECT name FROM d1_migrations").raw<[string]>()).flat()
  const pending = (await readdir(directory)).filter((name) => name.endsWith(".sql") && !applied.includes(name))

  for (const name of pending.toSorted()) {
    const statements = loadWrangler().unstable_splitSqlQuery(await readFile(join(directory, name), "utf8"))
    await database
      .batch([
        ...statements.map((statement) => database.prepare(statement)),
        database.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name),
      ])
      .catch((cause: Error) => {
        throw new Error(`The migration ${name} failed, and was not applied: ${cause.message}`)
      })
  }
}

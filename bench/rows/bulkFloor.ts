/** What local D1 alone takes to give every document a new version, with no code of Pawl's. */
import { send } from "../load.ts"
import { millisecondsOf } from "../measure.ts"
import { startWorker } from "../miniflare.ts"
import { largest, middling } from "../pawl/sizes.ts"
import type { Contender, Row } from "../Row.ts"
import { scratchFolder } from "../sites.ts"

const script = `
  const schema = [
    "CREATE TABLE documents (n INTEGER PRIMARY KEY, id TEXT UNIQUE, version INTEGER, state TEXT)",
    "CREATE TABLE versions (id TEXT, version INTEGER, state TEXT, PRIMARY KEY (id, version)) WITHOUT ROWID",
  ]
  const fill = (id, count) => \`
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < \${count})
    INSERT INTO documents SELECT n, \${id}, 0, hex(zeroblob(200)) FROM numbers\`
  const chunk = (after) => [
    \`UPDATE documents SET version = version + 1 WHERE n > \${after} AND n <= \${after + 500}\`,
    \`INSERT INTO versions SELECT id, version, state FROM documents WHERE n > \${after} AND n <= \${after + 500}\`,
  ]

  export default {
    async fetch(request, { DB }) {
      const { id, count } = await request.json()
      const run = (statements) => DB.batch(statements.map((sql) => DB.prepare(sql)))
      if (id) await run([...schema, fill(id, count)])
      for (let after = 0; after < count; after += 500) await run(chunk(after))
      return new Response()
    },
  }`

/** `id` is SQL for the id of the document numbered `n`. */
const rewriting =
  (id: string, count: number): Contender =>
  async () =>
  async () => {
    await using round = new AsyncDisposableStack()
    const worker = { name: "floor", compatibilityDate: "2026-12-01", modules: true, script, d1Databases: ["DB"] }
    const url = await startWorker(round, { folder: scratchFolder(round), port: 0 }, worker)
    await send(url, { json: { id, count } })
    return await millisecondsOf(() => send(url, { json: { count } }))
  }

export const rows: ReadonlyArray<Row> = [middling, largest].map(({ name, count }) => ({
  name: `bulk: the floor for ${name} documents`,
  unit: "ms",
  target: 1,
  once: true,
  ours: rewriting("hex(randomblob(15))", count),
  beside: { "ids in order": rewriting("printf('%030d', n)", count) },
}))

/** npm run bench -- [--only NAME]… [--rounds N] [--json] */
import { readdirSync } from "node:fs"
import { parseArgs } from "node:util"
import { measure } from "./measure.ts"
import type { Result, Row } from "./Row.ts"
import { stopShared } from "./sites.ts"

const { values } = parseArgs({
  options: {
    only: { type: "string", multiple: true },
    rounds: { type: "string", default: "3" },
    json: { type: "boolean", default: false },
  },
})

const files = readdirSync(new URL("rows", import.meta.url))
const modules: Array<{ rows: ReadonlyArray<Row> }> = await Promise.all(files.map((file) => import(`./rows/${file}`)))
const all = modules.flatMap(({ rows }) => rows)
const isChosen = ({ name }: Row): boolean => values.only?.some((part) => name.includes(part)) ?? true
const rounds = Number(values.rounds)

if (!all.some(isChosen) || !Number.isInteger(rounds) || rounds < 1) {
  console.error(`--rounds takes a count, and --only a part of one of these names:`)
  for (const { name } of all) console.error(`  ${name}`)
  process.exit(1)
}

// Exiting runs the handlers that stop the servers under test.
process.once("SIGINT", () => process.exit(130))

const results: Array<Result> = []
for (const { rows } of modules) {
  for (const row of rows.filter(isChosen)) {
    try {
      results.push(await measure(row, rounds))
      console.error(JSON.stringify(results.at(-1)))
    } catch (error) {
      console.error(`${row.name} failed:`, error)
      process.exitCode = 1
    }
  }
  await stopShared()
}

if (values.json) console.log(JSON.stringify(results))
else console.table(Object.fromEntries(results.map(({ name, ...figures }) => [name, figures])))

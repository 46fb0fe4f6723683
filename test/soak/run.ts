/** npm run soak -- [--part NAME]... [--seeds 1-500] [--jobs N] [--fresh] */
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { availableParallelism } from "node:os"
import { resolve } from "node:path"
import { parseArgs } from "node:util"
import * as Effect from "effect/Effect"
import { runVitest } from "../support/runVitest.ts"
import { makeTally, parseRange } from "../support/seeds.ts"
import { type Part, parts } from "./parts.ts"

const { values: options } = parseArgs({
  options: {
    part: { type: "string", multiple: true },
    seeds: { type: "string" },
    jobs: { type: "string", default: String(availableParallelism()) },
    fresh: { type: "boolean" },
  },
})

const names = parts.map(({ name }) => name)
const unknown = options.part?.find((name) => !names.includes(name))
if (unknown) throw new Error(`There is no part "${unknown}". The parts are: ${names.join(", ")}`)
const chosen = parts.filter(({ name }) => options.part?.includes(name) ?? true)

/** Holds a file for each slice that has passed, until the whole soak has. */
const folder = resolve(".soak")

const slicesOf = (part: Part) => {
  const { first, last } = parseRange(options.seeds ?? `1-${part.seeds}`)
  return Array.from({ length: Math.ceil((last - first + 1) / part.slice) }, (_, index) => {
    const from = first + index * part.slice
    const seeds = `${from}-${Math.min(from + part.slice - 1, last)}`
    return { part, seeds, record: `${folder}/${part.name}.${seeds}.jsonl` }
  })
}

const runSlice = async ({ part, seeds, record }: ReturnType<typeof slicesOf>[number]) => {
  if (existsSync(record)) return console.log(`${part.name} ${seeds}: passed earlier`)
  const [pending, startedAt] = [`${record}.pending`, Date.now()]
  writeFileSync(pending, "")
  const { passed, output } = await runVitest([part.file], { env: { ...part.env, SEEDS: seeds, SOAK_TALLY: pending } })
  if (passed) renameSync(pending, record)
  else process.exitCode = 1
  console.log(
    `${part.name} ${seeds}: ${passed ? `passed in ${Math.round((Date.now() - startedAt) / 1000)} s` : `FAILED\n${output}`}`,
  )
}

const summarize = (part: Part) => {
  const slices = slicesOf(part)
  const passed = slices.filter(({ record }) => existsSync(record))
  const tally = makeTally()
  for (const line of passed.flatMap(({ record }) => readFileSync(record, "utf8").split("\n").filter(Boolean))) {
    for (const [name, count] of Object.entries<number>(JSON.parse(line))) tally.add(name, count)
  }
  console.log(`\n${part.name}: ${passed.length} of ${slices.length} slices passed`)
  for (const name of Object.keys(tally.counts).toSorted())
    console.log(`${String(tally.counts[name]).padStart(12)}  ${name}`)
}

// The parts take turns, so that a soak which is cut short has done some of each.
const slices = chosen
  .flatMap((part) => slicesOf(part).map((slice, turn) => ({ ...slice, turn })))
  .toSorted((a, b) => a.turn - b.turn)
const forget = () => slices.forEach(({ record }) => rmSync(record, { force: true }))

mkdirSync(folder, { recursive: true })
if (options.fresh) forget()
await Effect.runPromise(
  Effect.forEach(slices, (slice) => Effect.promise(() => runSlice(slice)), { concurrency: Number(options.jobs) }),
)
chosen.forEach(summarize)
if (!process.exitCode) forget()

/**
 * node bench/cron/width.ts [--runtime] [COUNT]…: times the cron API and CLI, in milliseconds, with so many jobs in the
 * file or, with --runtime, put at run time.
 */
import { mkdtempDisposableSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { pawl } from "../../test/support/cli.ts"
import { secrets } from "../../test/support/cronClient.ts"
import { send } from "../load.ts"
import { percentile, millisecondsOf } from "../measure.ts"
import { askGate, startApp } from "./app.ts"
import { recover } from "./recovery.ts"
import { store } from "./runtime.ts"
import { spreadTiming, startCron, withLiveAlarms } from "./worker.ts"

const { values, positionals } = parseArgs({ options: { runtime: { type: "boolean" } }, allowPositionals: true })

const timesFor = async (count: number): Promise<Record<string, number>> => {
  await using stack = new AsyncDisposableStack()
  const { origin } = await startApp(stack)
  const load = { count: values.runtime ? 0 : count, fenced: true, origin }
  const start = () => startCron(stack, "pawl", load, { timingOf: spreadTiming, wrapper: withLiveAlarms })
  const cron = await start()
  const headers = { authorization: `Bearer ${secrets.operator}` }
  const api = (path: string, json?: object) => () => send(`${cron.url}/control${path}`, { headers, json })
  const cli =
    (command: string, { url } = cron) =>
    async () => {
      const env = { PAWL_CRON_URL: url, PAWL_CRON_TOKEN: secrets.operator }
      const { status, stderr } = await pawl(["cron", ...command.split(" ")], { env })
      if (status !== 0) throw new Error(stderr)
    }

  const times: Record<string, number> = {}
  const time = async (name: string, rounds: number, work: () => Promise<unknown>, before = async () => {}) => {
    const samples: Array<number> = []
    while (samples.length < rounds) samples.push(await before().then(() => millisecondsOf(work)))
    times[name] = Math.round(percentile(samples, 50))
    console.error(`${count} jobs, ${name}: ${times[name]}`)
  }
  let job = 0
  const acquire = () =>
    askGate(cron.url, `job-${job++}`, { kind: "acquire", owner: values.runtime ? "cloudflare" : "vercel", id: "one" })

  await time("first tick of a new Worker", 1, () => cron.tick())
  // Each job is left with missed slots: Vercel owns the file's and does not call, and the others have one a year.
  if (values.runtime) await time("putting them", 1, () => store(cron, count))
  const days = values.runtime ? 200 : 20
  await time(`recording ${days} days of silence`, 1, () => recover(cron, count, undefined, days))
  await time("tick, ledger cold", 3, () => cron.tick(), cron.evict)
  await time("gate call, ledger cold", 3, acquire, cron.evict)
  await time("gate call", 5, acquire)
  await time("list of 50", 3, api("/jobs?limit=50"))
  await time("search", 3, api("/jobs?limit=50&q=job-7"))
  await time("job page", 5, api("/jobs/job-7"))
  await time("stop one", 5, api("/jobs/job-9/stop", {}))
  await time("faults", 3, api("/faults"))
  await time("faults of a prefix", 3, api("/faults?prefix=job-7"))
  await time("open a window", 3, api("/windows", { app: "web", from: "2099-01-01", until: "2099-01-02" }))
  await time("metrics", 3, api("/metrics"))
  await time("shadow", 1, api("/shadow"))
  for (const command of ["status", "history job-7"]) await time(`pawl cron ${command}`, 3, cli(command))
  for (const command of ["status --all", "stop --all"]) await time(`pawl cron ${command}`, 1, cli(command))
  const file = join(stack.use(mkdtempDisposableSync(join(tmpdir(), "pawl-"))).path, "ledger.jsonl")
  await time("pawl cron backup", 1, cli(`backup --out ${file}`))
  await time("pawl cron restore, into a new Worker", 1, cli(`restore ${file}`, await start()))
  return times
}

const table: Record<string, Record<string, number>> = {}
for (const count of positionals.length > 0 ? positionals : ["10", "1000", values.runtime ? "100000" : "10000"]) {
  for (const [name, ms] of Object.entries(await timesFor(Number(count)))) (table[name] ??= {})[count] = ms
}
console.table(table)

/** node bench/cron/width.ts [COUNT]…: times the cron API and CLI, in milliseconds, for jobs files of each size. */
import { pawl } from "../../test/support/cli.ts"
import { secrets } from "../../test/support/cronClient.ts"
import { send } from "../load.ts"
import { percentile, millisecondsOf } from "../measure.ts"
import { askGate } from "./app.ts"
import { recover } from "./recovery.ts"
import { spreadTiming, startCron, withLiveAlarms } from "./worker.ts"

const timesFor = async (count: number): Promise<Record<string, number>> => {
  await using stack = new AsyncDisposableStack()
  const cron = await startCron(
    stack,
    "pawl",
    { count, fenced: true, origin: "http://127.0.0.1" },
    { timingOf: spreadTiming, wrapper: withLiveAlarms },
  )
  const headers = { authorization: `Bearer ${secrets.operator}` }
  const api = (path: string, json?: object) => () => send(`${cron.url}/control${path}`, { headers, json })
  const env = { PAWL_CRON_URL: cron.url, PAWL_CRON_TOKEN: secrets.operator }
  const cli = (command: string) => async () => {
    const { status, stderr } = await pawl(["cron", ...command.split(" ")], { env })
    if (status !== 0) throw new Error(stderr)
  }

  const times: Record<string, number> = {}
  const time = async (name: string, rounds: number, work: () => Promise<unknown>, before = async () => {}) => {
    const samples: Array<number> = []
    while (samples.length < rounds) samples.push(await before().then(() => millisecondsOf(work)))
    times[name] = Math.round(percentile(samples, 50))
  }
  let job = 0
  const acquire = () => askGate(cron.url, `job-${job++}`, { kind: "acquire", owner: "vercel", id: "one" })

  await time("first tick of a new Worker", 1, () => cron.tick())
  // Vercel owns the jobs and does not call, which leaves each with a history of missed slots.
  await time("recording 20 days of silence", 1, () => recover(cron, count))
  await time("tick, ledger cold", 3, () => cron.tick(), cron.evict)
  await time("gate call, ledger cold", 3, acquire, cron.evict)
  await time("gate call", 5, acquire)
  await time("list of 50", 3, api("/jobs?limit=50"))
  await time("search", 3, api("/jobs?limit=50&q=job-7"))
  await time("job page", 5, api("/jobs/job-7"))
  await time("stop one", 5, api("/jobs/job-9/stop", {}))
  await time("metrics", 3, api("/metrics"))
  await time("shadow", 1, api("/shadow"))
  for (const command of ["status", "history job-7"]) await time(`pawl cron ${command}`, 3, cli(command))
  for (const command of ["status --all", "stop --all"]) await time(`pawl cron ${command}`, 1, cli(command))
  return times
}

const table: Record<string, Record<string, number>> = {}
for (const count of process.argv.length > 2 ? process.argv.slice(2) : ["10", "1000", "10000"]) {
  for (const [name, ms] of Object.entries(await timesFor(Number(count)))) (table[name] ??= {})[count] = ms
}
console.table(table)

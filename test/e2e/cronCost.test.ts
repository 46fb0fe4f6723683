/** What Cloudflare would bill, by workerd's own counts. docs/performance.md prices them. */
import { once } from "node:events"
import { createServer } from "node:http"
import { expect, it, onTestFinished } from "vitest"
import { callHeader, jobHeader, receiptHeader, writeReceipt } from "../../fence/src/protocol.ts"
import { startPlainApp } from "../support/app.ts"
import { settingsFor } from "../support/cronClient.ts"
import { bundleCron, startCronWorker } from "../support/cronWorker.ts"

const wrapper = `
  import * as shipped from "./worker.js"
  let [requests, alarms, cursors] = [0, 0, []]
  export class CronLedger extends shipped.CronLedger {
    constructor(ctx, env) {
      const { storage } = ctx
      const [exec, setAlarm] = [storage.sql.exec.bind(storage.sql), storage.setAlarm.bind(storage)]
      storage.sql.exec = (...query) => (cursors.push(exec(...query)), cursors.at(-1))
      storage.setAlarm = (time) => (alarms++, setAlarm(time))
      super(ctx, env)
    }
    alarm() {
      return (requests++, super.alarm())
    }
    call(...operation) {
      return (requests++, super.call(...operation))
    }
  }
  export class CronSender extends shipped.CronSender {
    fetch(request) {
      return (requests++, super.fetch(request))
    }
  }
  const takeCost = () => {
    const sum = (name) => cursors.reduce((total, cursor) => total + cursor[name], 0)
    const cost = { requests, rowsRead: sum("rowsRead"), rowsWritten: sum("rowsWritten") + alarms }
    ;[requests, alarms, cursors] = [0, 0, []]
    return Response.json(cost)
  }
  export default {
    ...shipped.default,
    fetch: (request) => (request.url.endsWith("/cost") ? takeCost() : shipped.default.fetch(request)),
  }`

/** `costOf` starts with cold objects, as each minute does. */
const start = async (count: number, schedule: string, web: object, origin: string) => {
  const jobs = Array.from({ length: count }, (_, n) => ({ id: `job-${n}`, path: `/${n}`, schedule }))
  const code = await bundleCron({ apps: { web }, jobs })
  const cron = await startCronWorker({ code, wrapper, bindings: settingsFor(origin) })
  onTestFinished(cron.stop)
  const takeCost = async () => (await fetch(`${cron.url}/cost`)).json()
  const costOf = async (work) => {
    await takeCost()
    await cron.evict()
    await work()
    return takeCost()
  }
  return { ...cron, costOf }
}

const plainApp = async () => {
  const app = await startPlainApp()
  onTestFinished(() => app.stop())
  return app
}

it("writes one row for a tick with nothing due, among 10,000 jobs", async () => {
  const cron = await start(10_000, "0 3 * * *", { fenced: false }, (await plainApp()).origin)
  await cron.tick()
  expect(await cron.costOf(cron.tick)).toEqual({ requests: 1, rowsRead: 50, rowsWritten: 1 })
})

it("writes five rows for an unfenced run", async () => {
  const app = await plainApp()
  const one = await start(1, "* * * * *", { fenced: false }, app.origin)
  await one.tick()
  expect(await one.costOf(one.tick)).toEqual({ requests: 4, rowsRead: 122, rowsWritten: 7 })

  const many = await start(300, "* * * * *", { fenced: false, concurrency: 50 }, app.origin)
  await many.tick()
  // How many reports share a request depends on timing. test/cron/dispatch.test.ts counts them on a virtual clock.
  expect(await many.costOf(many.tick)).toMatchObject({ rowsWritten: 2 + 5 * 300 })
  expect(app.calls).toHaveLength(602)
})

it("writes five rows for a fenced run from Vercel, and seven for one from Pawl", async () => {
  const passGate = async (job: string, id: string, acquire: object) => {
    const replies = [await cron.client.gate(job, { kind: "acquire", id, ...acquire })]
    replies.push(await cron.client.gate(job, { kind: "complete", id }))
    expect(replies).toMatchObject([{ ok: true }, { ok: true }])
  }
  const app = createServer(async ({ headers }, response) => {
    const call = String(headers[callHeader])
    await passGate(String(headers[jobHeader]), call, { owner: "cloudflare", slot: Number(headers["x-cron-slot"]) })
    response.setHeader(receiptHeader, writeReceipt({ call, result: "ok", detail: call })).end()
  }).listen(0, "127.0.0.1")
  onTestFinished(() => app.close().closeAllConnections())
  await once(app, "listening")
  const cron = await start(1, "* * * * *", {}, `http://127.0.0.1:${app.address().port}`)

  await cron.tick()
  await passGate("job-0", "first", { owner: "vercel" })
  await cron.tick()
  const vercels = await cron.costOf(() => passGate("job-0", "second", { owner: "vercel" }))
  expect(vercels).toEqual({ requests: 2, rowsRead: 16, rowsWritten: 5 })

  await cron.client.own("job-0")
  await cron.tick()
  expect(await cron.costOf(cron.tick)).toEqual({ requests: 6, rowsRead: 124, rowsWritten: 9 })
})

it("writes two rows to put a job, and reads as few for a run among 5,000 run-time jobs as among ten", async () => {
  const app = await plainApp()
  const costAmong = async (count: number) => {
    const cron = await start(0, "", { fenced: false }, app.origin)
    const putAll = (jobs) => cron.client.send("PUT", "/control/jobs", { jobs })
    const rare = Array.from({ length: count }, (_, n) => ({ id: `rare-${n}`, path: "/", schedule: "0 3 * * *" }))
    await cron.tick()
    await putAll([{ id: "due", path: "/", schedule: "* * * * *" }])
    const put = await cron.costOf(async () => {
      for (let from = 0; from < count; from += 1000) await putAll(rare.slice(from, from + 1000))
    })
    await cron.tick()
    return { put, run: await cron.costOf(cron.tick) }
  }
  const [few, many] = [await costAmong(10), await costAmong(5000)]
  expect(many.run).toEqual(few.run)
  // The shard's counts are written once for each hundred jobs that are put, and once more for a run.
  expect(many).toMatchObject({
    put: { requests: 5, rowsWritten: 2 * 5000 + 50 },
    run: { rowsRead: 134, rowsWritten: 8 },
  })
})

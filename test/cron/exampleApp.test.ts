import * as Result from "effect/Result"
import { readFileSync } from "node:fs"
import { afterEach, expect, it, vi } from "vitest"
import { addActivity, makeBoard } from "../../examples/app/src/board.ts"
import { cronRoutes } from "../../examples/app/src/routes.ts"
import { readJobsFile } from "../../src/lib/cron/ReadJobsFile.ts"

const { jobs } = Result.getOrThrow(readJobsFile(readFileSync("examples/app/jobs.jsonc", "utf8")))
const webJobs = jobs.filter(({ app }) => app === "web")
const slot = Date.UTC(2027, 0, 1)
const gated = {
  CRON_SECRET: "s",
  WEB_CRON_GATE_ORIGIN: "https://gate.example",
  CRON_CONTROL_WEB_GATE_TOKEN: "t".repeat(32),
}

afterEach(() => vi.unstubAllGlobals())

/** Calls a job as Pawl does, through a gate that admits everything. Gives the reply and what the gate was told. */
const call = async (id, board, env: Record<string, string> = gated, headers: object = { "x-cron-slot": `${slot}` }) => {
  const told = []
  vi.stubGlobal("fetch", async (_, { body }) => {
    told.push(JSON.parse(body).kind)
    return Response.json({ ok: true, job: id, slot, fencingToken: 1 })
  })
  const { path } = jobs.find((job) => job.id === id)
  const reply = await cronRoutes(board, env)[path](
    new Request(`https://app.example${path}`, { headers: { authorization: "Bearer s", ...headers } }),
  )
  return { status: reply.status, body: await reply.json(), told }
}

it("has a route for each job, with the five schedules and timeouts", () => {
  expect(Object.keys(cronRoutes(makeBoard(), {}))).toEqual(webJobs.map(({ path }) => path))
  expect(webJobs.map(({ id, schedule, timeoutSeconds }) => `${id} ${schedule} ${timeoutSeconds}`)).toEqual([
    "web-sample-activity * * * * * 120",
    "web-notification-batches */15 * * * * 310",
    "web-post-email-queue */30 * * * * 310",
    "web-report-automation */15 * * * * 120",
    "web-topic-announcements */15 * * * * 120",
    "web-deadline-reminders */5 * * * * 120",
  ])
})

it("turns activity into each kind of email", async () => {
  const board = makeBoard()
  for (const { id } of [...webJobs, webJobs[1]]) expect((await call(id, board)).told).toEqual(["acquire", "complete"])
  expect(board.sent.map(({ subject }) => subject).join("\n")).toMatch(
    /New task[^]*Report[^]*on the board[^]*nearly due/,
  )
})

it("falls back to VERCEL_CRON_SECRET on three routes only", async () => {
  const accepted = []
  for (const { id } of webJobs) {
    if ((await call(id, makeBoard(), { VERCEL_CRON_SECRET: "s" }, {})).status === 200) accepted.push(id)
  }
  expect(accepted).toEqual(["web-post-email-queue", "web-report-automation", "web-topic-announcements"])
})

it("leaves batches past the 25th for the next slot", async () => {
  const board = makeBoard()
  for (let person = 0; person < 30; person++) board.batches.set(`p${person}`, ["Hello"])
  expect((await call("web-notification-batches", board)).body).toEqual({ ok: true, digests: 25, waiting: 5 })
})

it("fails before the first reminder when there are more than 500 tasks", async () => {
  const board = makeBoard()
  addActivity(board, slot)
  board.tasks = Array.from({ length: 501 }, () => ({ ...board.tasks[0] }))
  expect(await call("web-deadline-reminders", board)).toMatchObject({ status: 500, told: ["acquire", "fail"] })
  expect(board.batches.size).toBe(0)
})

import { expect, it } from "@effect/vitest"
import { startCron } from "../support/cron.ts"

const all = (cron, action: string) => cron.post("/bulk", { action, prefix: "" })
const statuses = async (cron) =>
  Object.fromEntries((await cron.get("/jobs")).jobs.map(({ id, status }) => [id, status]))

it("resuming every job lifts no stop that was made before or during the stop of every job", async () => {
  const cron = await startCron({ jobs: ["file", "gate", "ledger"].map((id) => ({ id })) })
  for (const id of ["free", "before", "during"]) await cron.put(id, { path: "/report", schedule: "@yearly" })
  await cron.control("gate", { kind: "stop" })
  await cron.post("/jobs/ledger/stop")
  await cron.post("/bulk", { action: "stop", prefix: "before" })
  await all(cron, "stop")
  await all(cron, "stop")
  await cron.post("/bulk", { action: "stop", ids: ["during"] })
  expect(Object.values(await statuses(cron))).toEqual(Array(6).fill("stopped"))
  await cron.restart()
  await all(cron, "resume")
  const { jobs } = await cron.get("/jobs")
  expect(Object.fromEntries(jobs.map(({ id, gateStopped, stopped }) => [id, [gateStopped, stopped]]))).toEqual({
    file: [false, false],
    free: [false, false],
    gate: [true, false],
    ledger: [false, true],
    before: [true, true],
    during: [true, true],
  })
  expect((await all(cron, "resume")).count).toBe(0)
})

it("resuming every job leaves an open breaker, and what needs attention", async () => {
  const cron = await startCron({ apps: { web: { fenced: false } } })
  await cron.put("once", { path: "/remind", at: "2027-01-04T12:01Z" })
  cron.app.front = () => new Response(null, { status: 500 })
  await cron.runUntil("12:06")
  const attention = async () => (await cron.get("/jobs")).jobs.map(({ attention }) => attention?.kind)
  await all(cron, "stop")
  await all(cron, "resume")
  expect(await attention()).toEqual(["breaker", "failed"])
  await cron.post("/bulk", { action: "resume", prefix: "o" })
  expect(await attention()).toEqual(["breaker", "failed"])
})

it("a job that is put or deployed while every job is stopped starts stopped, in a new shard too", async () => {
  const cron = await startCron({ apps: { web: { defaultOwner: "cloudflare" } }, env: { CRON_CONTROL_SHARD_JOBS: 1 } })
  await cron.post("/bulk", { action: "stop", prefix: "", note: "An incident" })
  for (const id of ["a", "b"]) await cron.put(id, { path: "/report", schedule: "* * * * *" })
  await cron.restart({ jobs: [{ id: "job" }, { id: "new" }] })
  await cron.runUntil("12:01:30")
  const { jobs, problems } = await cron.get("/jobs")
  expect(jobs.map(({ stops }) => stops[0].note)).toEqual(Array(4).fill("An incident"))
  expect([cron.app.runs, problems]).toEqual([[], [expect.stringContaining("each new one starts stopped")]])

  await all(cron, "resume")
  await cron.put("c", { path: "/report", schedule: "* * * * *" })
  await cron.runUntil("12:02:30")
  expect(cron.app.runs.map(({ job }) => job).sort()).toEqual(["a", "b", "c", "job", "new"])
  expect((await cron.get("/jobs")).problems).toEqual([])
})

it.each([
  ["resume", "stop", "stopped"],
  ["stop", "resume", "idle"],
])("a late repeat of %s for every job does not undo a colleague's %s", async (first, second, status) => {
  const cron = await startCron({ env: { CRON_CONTROL_SHARD_JOBS: 1 } })
  const put = (id: string) => cron.put(id, { path: "/report", schedule: "@yearly" })
  const ada = cron.with({ "idempotency-key": "once" })
  await put("before")
  await all(cron, second)
  expect((await all(ada, first)).count).toBe(2)
  await all(cron, second)
  await put("between")
  await cron.restart()
  expect((await all(ada, first)).count).toBe(2)
  await put("after")
  expect(await statuses(cron)).toEqual({ job: status, before: status, between: status, after: status })
})

it("a job that is restored while every job is stopped starts stopped", async () => {
  const old = await startCron({})
  await old.put("made", { path: "/report", schedule: "* * * * *" })
  const backup = await old.backUp()
  const cron = await startCron({})
  await cron.runUntil("12:00:10")
  await all(cron, "stop")
  expect((await cron.restore(backup)).restored).toBe(2)
  await cron.runUntil("12:01:30")
  expect([await statuses(cron), cron.app.runs]).toEqual([{ job: "stopped", made: "stopped" }, []])
  await all(cron, "resume")
  await cron.runUntil("12:02:30")
  expect(cron.app.runs).toHaveLength(1)
})

it("a restore leaves running a job that was resumed by name during the backup's stop of every job", async () => {
  const old = await startCron({ jobs: [{ id: "file" }] })
  for (const id of ["made", "held"]) await old.put(id, { path: "/report", schedule: "@yearly" })
  await all(old, "stop")
  await old.post("/jobs/made/resume?scope=all")
  const backup = await old.backUp()
  const cron = await startCron({ jobs: [{ id: "file" }] })
  await cron.runUntil("12:00:10")
  await cron.restore(backup)
  expect(await statuses(cron)).toEqual({ file: "stopped", made: "idle", held: "stopped" })
})

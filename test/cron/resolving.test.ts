import { expect, it } from "vitest"
import { at, startCron } from "../support/cron.ts"

const resolve = async (cron, job: string) =>
  cron.post(`/jobs/${job}/resolve`, { id: (await cron.get(`/jobs/${job}`)).operation.id, note: "Checked" })

it("a run whose handler reported its end is resolved at once, and one that may be running only after the drain", async () => {
  const handlers = {
    failed: () => new Response(null, { status: 500 }),
    accepted: () => new Response(null, { status: 202 }),
    silent: () => new Promise(() => {}),
  }
  const cron = await startCron({ jobs: Object.keys(handlers).map((id) => ({ id })) })
  cron.app.handle = ({ job }) => handlers[job]()
  void cron.vercel("silent")
  await Promise.all([cron.vercel("failed"), cron.vercel("accepted")])
  expect(await resolve(cron, "failed")).toMatchObject({ http: 200, job: { status: "idle" } })
  await cron.waitUntil("12:14:59")
  for (const job of ["accepted", "silent"]) expect((await resolve(cron, job)).reason).toBe("draining")
  await cron.waitUntil("12:15")
  for (const job of ["accepted", "silent"]) expect((await resolve(cron, job)).http).toBe(200)
})

it("resolves many at once across shards, and says why it left any", async () => {
  const cron = await startCron({ jobs: [], apps: { web: { concurrency: 6 } }, env: { CRON_CONTROL_SHARD_JOBS: 1 } })
  const ids = ["a", "b", "changed", "silent", "stopped"]
  for (const id of ids) await cron.put(id, { path: "/api", schedule: "* * * * *" })
  cron.app.handle = ({ job }) => (job === "silent" ? new Promise(() => {}) : new Response(null, { status: 500 }))
  await cron.runUntil("12:04:10")
  const { token } = await cron.post("/tokens", { name: "ann", role: "operator" })
  await cron.send("POST", "/control/jobs/stopped/stop?scope=all", undefined, token)
  const { jobs } = await cron.get("/jobs")
  await cron.post("/jobs/changed/cancel")

  const operations = jobs.map(({ id, revision, attention }) => ({ job: id, id: attention.operation.id, revision }))
  const done = await cron.post("/resolve", {
    operations: [...operations, { job: "nobody", id: "x" }],
    note: "The database was down",
  })
  expect([done.count, done.missing]).toEqual([3, ["nobody"]])
  expect(done.refused.map(({ id, reason }) => `${id} ${reason}`).sort()).toEqual(["changed changed", "silent draining"])
  cron.app.handle = () => new Response()
  await cron.runUntil("12:05:10")
  expect(cron.app.runs.flatMap(({ job, slot }) => (slot === at("12:05") ? job : [])).sort()).toEqual(["a", "b"])
  expect((await cron.get("/audit?job=b")).records[0].detail).toContain("The database was down")
})

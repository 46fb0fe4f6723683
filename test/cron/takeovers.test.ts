import { expect, it } from "vitest"
import { at, startCron } from "../support/cron.ts"

const ids = ["failed", "running", "stopped", "well"]
const inFile = { jobs: ids.map((id) => ({ id })) }

/** At 12:01:10 each of `ids` is a run-time job below the root. */
const start = async () => {
  const cron = await startCron({ jobs: [], apps: { web: {} }, env: { CRON_CONTROL_SHARD_JOBS: 1 } })
  for (const id of ["first", ...ids])
    await cron.put(id, { path: `/api/${id}`, schedule: id === "first" ? "@yearly" : "* * * * *" })
  cron.app.handle = async ({ job, slot }) => {
    if (job === "running" && slot === at("12:01")) await cron.sleep(30_000)
    return new Response(null, { status: job === "failed" ? 500 : 200 })
  }
  await cron.runUntil("12:01:10")
  await cron.post("/jobs/stopped/stop?scope=all")
  return cron
}

const expectGatesKept = async (cron) => {
  await cron.runUntil("12:02:50")
  expect((await cron.get("/jobs?prefix=")).jobs.map(({ id, source, status }) => `${id} ${source} ${status}`)).toEqual([
    "failed file blocked",
    "first api idle",
    "running file idle",
    "stopped file stopped",
    "well file idle",
  ])
  for (const id of ["running", "well"]) expect(await cron.story(id)).toEqual(["12:01 ok", "12:02 ok"])
  expect(cron.app.runs.filter(({ job }) => job === "well").map(({ fencingToken }) => fencingToken)).toEqual([1, 2])
  expect(cron.app.runs).toHaveLength(6)
}

it("a job of the file goes on from the gate of the run-time job whose id it takes, in whichever shard", async () => {
  const cron = await start()
  await cron.restart(inFile)
  const again = { kind: "acquire", owner: "cloudflare", id: "again", slot: at("12:01") }
  expect((await cron.gate("well", again)).reason).toBe("duplicate")
  await expectGatesKept(cron)

  // Nothing of it is left below, to answer in its place once it is a run-time job again.
  await cron.restart({ jobs: [] })
  await cron.put("well", { path: "/api/well", schedule: "* * * * *" })
  await cron.get("/jobs/nobody")
  await cron.runUntil("12:03:10")
  expect((await cron.story("well")).at(-1)).toBe("12:03 ok")
})

it.each(["fail", "lose-reply", "crash"])("whichever call of the move should %s", async (fault) => {
  for (let failing = 0, calls = Infinity; failing < calls; failing++) {
    const cron = await start()
    await cron.restart(inFile)
    calls = 0
    await cron.inject(({ operation }) =>
      ["surrender", "commit"].includes(operation) && calls++ === failing ? fault : undefined,
    )
    await cron.get("/jobs/well")
    await cron.heal()
    await expectGatesKept(cron)
  }
})

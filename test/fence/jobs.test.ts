import { expect, it } from "vitest"
import { jobsClient } from "../../fence/src/jobs.ts"
import { at, startCron } from "../support/cron.ts"
import { secrets } from "../support/cronClient.ts"

const start = async (token = secrets.operator) => {
  const cron = await startCron({ jobs: [{ id: "team-file" }] })
  const jobs = jobsClient({ url: "https://cron.test", token, fetch: (url, init) => cron.fetch(new Request(url, init)) })
  return { cron, jobs }
}

const yearly = (id: string, more = {}) => ({ id, path: "/report", schedule: "@yearly", ...more })

it("puts a single call, and reads what became of it", async () => {
  const { cron, jobs } = await start()
  const call = { path: "/remind", at: new Date(at("12:01")), body: { user: 7 } }
  expect([await jobs.put("remind", call), await jobs.put("remind", call)]).toEqual([
    { created: true },
    { created: false },
  ])
  await cron.runUntil("12:01")
  expect(await jobs.get("remind")).toMatchObject({ status: "finished", body: { user: 7 }, runs: [{ outcome: "ok" }] })
  for (const id of ["other", "", ".", ".."]) expect(await jobs.get(id)).toBeUndefined()
})

it("takes any number of jobs, and a prefix leaves the file's jobs alone", async () => {
  const { jobs } = await start()
  const ids = Array.from({ length: 1100 }, (_, index) => `team-${1000 + index}`)
  expect(await jobs.putMany(ids.map((id) => yearly(id)))).toEqual({ created: 1100, updated: 0 })
  expect([await jobs.pause({ prefix: "team-" }), await jobs.resume(ids.slice(1))]).toEqual([1100, 1099])
  const listed = await Array.fromAsync(jobs.list({ prefix: "team-" }))
  expect([listed.map(({ id }) => id), listed.filter(({ status }) => status === "stopped").length]).toEqual([ids, 1])
  expect([await jobs.delete(ids[0]), await jobs.delete({ prefix: "team-" })]).toEqual([1, 1099])
  expect(await jobs.getMany([...ids, "team-file"])).toMatchObject([{ id: "team-file", status: "idle" }])
})

it("splits jobs with large bodies into requests that the Worker takes", async () => {
  const { jobs } = await start()
  const large = Array.from({ length: 140 }, (_, index) => yearly(`large-${index}`, { body: "語".repeat(21_000) }))
  expect((await jobs.putMany(large)).created).toBe(140)
})

it("throws the Worker's reason, and sends its token nowhere in the clear", async () => {
  const { jobs } = await start()
  await expect(jobs.put("a", { path: "/a", schedule: "61 * * * *" })).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining("minute: 61"),
  })
  await expect(jobs.putMany([yearly("team-file"), yearly("b")])).rejects.toMatchObject({
    status: 409,
    refused: [{ id: "team-file" }],
  })
  expect((await jobs.get("b"))?.id).toBe("b")
  await expect((await start("wrong")).jobs.get("b")).rejects.toMatchObject({ status: 401 })
  expect(() => jobsClient({ url: "http://cron.test", token: "t" })).toThrow(/HTTPS/)
})

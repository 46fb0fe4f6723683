import { readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { cronClient, secrets, settingsFor } from "../support/cronClient.ts"
import { startDev } from "../support/dev.ts"

const start = async () => {
  const env = { ...settingsFor("https://app.test"), CRON_CONTROL_SHARD_JOBS: "500" }
  const dev = await startDev({ jobs: { jobs: [{ id: "digest", path: "/digest", schedule: "@yearly" }] }, env })
  onTestFinished(dev.stop)
  return { dev, cron: cronClient(dev.cronUrl, secrets.operator, fetch) }
}

it("backs up to a file and restores into another Worker, but nothing from a file that is not whole", async () => {
  const old = await start()
  for (const batch of [0, 1]) {
    const jobs = Array.from({ length: 700 }, (_, n) => ({
      id: `c-${batch}-${n}`,
      path: "/c",
      schedule: "@yearly",
      body: { n, to: "Zoë\u2028" },
    }))
    await old.cron.send("PUT", "/control/jobs", { jobs })
  }
  await old.cron.gate("digest", { kind: "acquire", owner: "vercel", id: "a" })
  await old.cron.gate("digest", { kind: "fail", id: "a" })
  const file = join(old.dev.folder, "ledger.jsonl")
  expect((await old.dev.pawl("cron", "backup", "--out", file, "--json")).json()).toMatchObject({ jobs: 1401, runs: 1 })
  expect(statSync(file).mode & 0o077).toBe(0)

  const { dev, cron } = await start()
  const lines = readFileSync(file, "utf8").split("\n")
  const restore = (text: string) => (writeFileSync(file, text), dev.pawl("cron", "restore", file))
  expect((await restore(lines.toSpliced(900, 1).join("\n"))).stderr).toContain("not a whole backup")
  expect((await restore(lines.join("\n").slice(0, -5))).stderr).toContain(`damaged at line ${lines.length - 1}`)
  expect((await restore('{"jobs":[]}')).stderr).toContain("is not a backup")
  expect((await cron.get("/jobs?limit=0")).counts.jobs).toBe(1)

  expect((await restore(`\ufeff${lines.join("\r\n")}\r\n`)).stdout).toMatch(/^1401 jobs restored/)
  expect((await cron.get("/jobs/c-1-699")).body).toEqual({ n: 699, to: "Zoë\u2028" })
  expect(await cron.get("/jobs/digest")).toMatchObject({ status: "blocked", runs: [{ outcome: "failed" }] })
  expect((await cron.get("/jobs?limit=0")).counts).toMatchObject({ jobs: 1401, shards: 17 })
})
